#include "tests/support/problems.h"

#include "engine/problem/tcn.h"

TcxProblem *problems_parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxSource) source = tcx_tcn_parse(text, NULL, &error);
    TcxProblem *problem = source ? tcx_problem_from_source(source, &error) : NULL;

    g_assert_no_error(error);
    return problem;
}

TcxProblem *problems_from_einsum(const char *einsum, const char *sizes)
{
    g_autofree char *text = g_strconcat(einsum, "\n", sizes, NULL);

    return problems_parse(text);
}

TcxProblem *problems_random(GRand *rand, int most_inputs, int most_size)
{
    g_autoptr(GString) einsum = g_string_new(NULL);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) sizes = g_string_new(NULL);
    const int n_labels = g_rand_int_range(rand, 2, 8);

    for (int inputs = g_rand_int_range(rand, 1, most_inputs + 1); inputs > 0; inputs--) {
        for (int rank = g_rand_int_range(rand, 0, 4); rank > 0; rank--)
            g_string_append_c(einsum, (char)('a' + g_rand_int_range(rand, 0, n_labels)));
        g_string_append(einsum, inputs > 1 ? "," : "->");
    }
    for (int label = 'a'; label < 'a' + n_labels; label++) {
        g_string_append_printf(sizes, "%c=%d,", label, g_rand_int_range(rand, 1, most_size + 1));
        if (strchr(einsum->str, label) && g_rand_int_range(rand, 0, 3) == 0)
            g_string_insert_c(output, g_rand_int_range(rand, 0, (int)output->len + 1), (char)label);
    }
    g_string_append(einsum, output->str);
    return problems_from_einsum(einsum->str, sizes->str);
}

char *problems_tucker_text(int order)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) core = g_string_new(NULL);
    g_autoptr(GString) factors = g_string_new(NULL);
    g_autoptr(GString) sizes = g_string_new(NULL);

    for (int mode = 0; mode < order; mode++) {
        g_string_append_printf(output, "%si%d", mode ? "," : "", mode);
        g_string_append_printf(core, "%sp%d", mode ? "," : "", mode);
        g_string_append_printf(factors, " U%d(i%d,p%d)", mode, mode, mode);
        g_string_append_printf(sizes, "i%d = %d, p%d = %d\n", mode, 3 + mode * 7 % 5, mode,
                               2 + mode % 4);
    }
    return g_strdup_printf("X(%s) = G(%s)%s\n%s", output->str, core->str, factors->str, sizes->str);
}

TcxAnswer *problems_solve(TcxProblem *problem, TcxMoves moves, TcxObjective objective,
                          const TcxSearch *search)
{
    g_autoptr(GError) error = NULL;

    problem->settings.moves = (int)moves;
    problem->settings.objective = (int)objective;

    TcxAnswer *answer = tcx_search(problem, search ? search : &(TcxSearch){0}, &error);

    g_assert_no_error(error);
    return answer;
}
