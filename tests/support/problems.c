#include "tests/support/problems.h"

#include "engine/problem/formats/tcn.h"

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

TcxProblem *problems_network(GRand *rand, int n_inputs, int most_size)
{
    static const int degrees[] = {2, 2, 2, 2, 2, 2, 1, 1, 3, 4};
    const int n_labels = n_inputs + 3;
    g_autofree guint *held = g_new0(guint, n_inputs);
    g_autoptr(GString) einsum = g_string_new(NULL);
    g_autoptr(GString) output = g_string_new("->");
    g_autoptr(GString) sizes = g_string_new(NULL);

    for (int label = 0; label < n_labels; label++) {
        const int degree = degrees[g_rand_int_range(rand, 0, G_N_ELEMENTS(degrees))];
        const int first = g_rand_int_range(rand, 0, n_inputs);

        for (int i = 0; i < degree; i++)
            held[(first + (i > 0 ? g_rand_int_range(rand, 1, n_inputs) : 0)) % n_inputs] |=
                1U << label;
        if (label < n_labels - 1 && g_rand_int_range(rand, 0, degree == 1 ? 2 : 10) == 0)
            g_string_append_c(output, (char)('a' + label));
        g_string_append_printf(sizes, "%c=%d,", 'a' + label,
                               g_rand_int_range(rand, 1, most_size + 1));
    }
    for (int input = 0; input < n_inputs; input++) {
        for (int label = 0; label < n_labels; label++) {
            if (held[input] >> label & 1)
                g_string_append_c(einsum, (char)('a' + label));
        }
        g_string_append(einsum, input + 1 < n_inputs ? "," : output->str);
    }
    return problems_from_einsum(einsum->str, sizes->str);
}

char *problems_lattice_text(int rows, int columns, guint32 shuffle)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(shuffle);
    g_autoptr(GPtrArray) factors = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autoptr(GString) sizes = g_string_new(NULL);

    for (int site = 0; site < rows * columns; site++) {
        const int bonds[] = {site % columns > 0 ? 2 * site - 2 : -1,
                             site >= columns ? 2 * (site - columns) + 1 : -1,
                             site % columns + 1 < columns ? 2 * site : -1,
                             site / columns + 1 < rows ? 2 * site + 1 : -1};
        GString *factor = g_string_new(NULL);

        g_string_printf(factor, "T%d(", site);
        for (int i = 0; i < 4; i++) {
            if (bonds[i] >= 0)
                g_string_append_printf(factor, "b%d,", bonds[i]);
        }
        factor->str[factor->len - 1] = ')';
        g_ptr_array_insert(factors, shuffle ? g_rand_int_range(rand, 0, site + 1) : site,
                           g_string_free(factor, FALSE));
        g_string_append_printf(sizes, "\nb%d = 2, b%d = 2", 2 * site, 2 * site + 1);
    }

    g_autofree char *product = g_strjoinv(" ", (char **)factors->pdata);

    return g_strconcat("Z = ", product, sizes->str, NULL);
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

TcxPlanResult *problems_solve(TcxProblem *problem, TcxMoves moves, TcxObjective objective,
                              const TcxPlanOptions *search)
{
    g_autoptr(GError) error = NULL;

    problem->settings.moves = (int)moves;
    problem->settings.objective = (int)objective;

    TcxPlanOptions asked = search ? *search : (TcxPlanOptions){0};

    asked.with_graph = TRUE;

    TcxPlanResult *answer = tcx_plan_problem(problem, &asked, NULL, &error);

    g_assert_no_error(error);
    return answer;
}

TcxPlanResult *problems_plan(TcxProblem *problem, TcxPlanOptions options, const TcxConfig *config,
                             guint64 available, GError **error)
{
    const TcxRates rates = tcx_rates_find(config, problem->settings.dtype);

    options.config = config;
    options.available = available;
    return tcx_plan_problem(problem, &options, &rates, error);
}
