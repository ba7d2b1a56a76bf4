/* The search against brute force, against worked cases, and at its limits. */
#include "engine/base/format.h"
#include "tests/support/files.h"
#include "tests/support/problems.h"

#include <math.h>

#define MAX_FACTORS 6

/* Brute force: walks every order with bit masks and doubles, sharing no code with the engine. */
typedef struct {
    int n;
    guint indices[MAX_FACTORS];
    gboolean intermediate[MAX_FACTORS];
    double cost[TCX_N_OBJECTIVES];
} Position;

typedef struct {
    const TcxProblem *problem;
    TcxMoves rule;
    TcxList order;
    GArray *ends; /* of Position */
} Walk;

static double size_of(const Walk *walk, guint indices)
{
    double size = 1;

    for (int index = 0; index < walk->problem->n_indices; index++)
        size *= indices >> index & 1 ? (double)walk->problem->indices[index].size : 1;
    return size;
}

static guint indices_in(const Position *at, guint factors)
{
    guint indices = 0;

    for (int i = 0; i < at->n; i++)
        indices |= factors >> i & 1 ? at->indices[i] : 0;
    return indices;
}

static guint holders_of(const Position *at, int index)
{
    guint factors = 0;

    for (int i = 0; i < at->n; i++)
        factors |= (at->indices[i] >> index & 1) << i;
    return factors;
}

static void walk_from(const Walk *walk, const Position *at);

static void take(const Walk *walk, const Position *at, guint taken, guint summed)
{
    const guint touched = indices_in(at, taken);
    const guint result = touched & ~summed;
    const double size = size_of(walk, result);
    Position next = *at;
    double alive = 0;

    next.n = 0;
    for (int i = 0; i < at->n; i++) {
        alive += at->intermediate[i] ? size_of(walk, at->indices[i]) : 0;
        if (!(taken >> i & 1)) {
            next.indices[next.n] = at->indices[i];
            next.intermediate[next.n++] = at->intermediate[i];
        }
    }

    const gboolean last = next.n == 0 && result >> walk->problem->n_output == 0;

    next.indices[next.n] = result;
    next.intermediate[next.n++] = TRUE;
    next.cost[TCX_OBJECTIVE_MEMORY] += last ? 0 : size;
    next.cost[TCX_OBJECTIVE_PEAK] = fmax(next.cost[TCX_OBJECTIVE_PEAK], alive + size);
    next.cost[TCX_OBJECTIVE_LARGEST] = fmax(next.cost[TCX_OBJECTIVE_LARGEST], last ? 0 : size);
    next.cost[TCX_OBJECTIVE_MADDS] += size_of(walk, touched);
    if (last)
        g_array_append_val(walk->ends, next);
    else
        walk_from(walk, &next);
}

static void walk_from(const Walk *walk, const Position *at)
{
    const guint all = (1U << at->n) - 1;
    const int n_output = walk->problem->n_output;
    const guint unsummed = indices_in(at, all) >> n_output << n_output;
    guint due = 0;

    for (int i = 0; i < walk->order.n && !due; i++)
        due = unsummed & 1U << walk->order.at[i];
    if (!unsummed && (walk->rule != TCX_MOVES_PAIR || at->n == 1)) {
        take(walk, at, all, 0);
        return;
    }

    for (guint taken = 1; taken <= all; taken++) {
        const guint closed = unsummed & indices_in(at, taken) & ~indices_in(at, all & ~taken);
        const int count = __builtin_popcount(taken);
        guint picks = 0;

        for (int index = 0; index < walk->problem->n_indices; index++) {
            if (((due ? due : unsummed) >> index & 1) && holders_of(at, index) == taken)
                picks |= 1U << index;
        }
        if (walk->rule == TCX_MOVES_SINGLE) {
            for (; picks; picks &= picks - 1)
                take(walk, at, taken, picks & -picks);
        } else if (walk->rule == TCX_MOVES_INDEX ? picks != 0
                                                 : (count == 2 || (count == 1 && closed)) &&
                                                       (!due || !closed || closed & due)) {
            take(walk, at, taken, closed);
        }
    }
}

static GArray *every_order(const TcxProblem *problem, TcxMoves rule, TcxList order)
{
    const Walk walk = {problem, rule, order, g_array_new(FALSE, FALSE, sizeof(Position))};
    Position start = {.n = problem->n_inputs};

    for (int input = 0; input < problem->n_inputs; input++) {
        for (int axis = 0; axis < tcx_problem_input_tensor(problem, input)->rank; axis++)
            start.indices[input] |= 1U << problem->inputs[input].axes[axis];
    }
    walk_from(&walk, &start);
    return walk.ends;
}

static int compare_ends(gconstpointer a, gconstpointer b, gpointer objective)
{
    const double *one = ((const Position *)a)->cost;
    const double *other = ((const Position *)b)->cost;
    int key = GPOINTER_TO_INT(objective);

    if (one[key] == other[key])
        key = key == TCX_OBJECTIVE_MADDS ? TCX_OBJECTIVE_MEMORY : TCX_OBJECTIVE_MADDS;
    return (one[key] > other[key]) - (one[key] < other[key]);
}

static void check_ranking(const TcxPlanResult *answer, GArray *ends, guint asked)
{
    const TcxObjective objective = answer->objective;
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);

    g_array_sort_with_data(ends, compare_ends, GINT_TO_POINTER(objective));
    g_assert_cmpuint(answer->orders->len, ==, MIN(ends->len, asked));
    for (guint rank = 0; rank < answer->orders->len; rank++) {
        const TcxOrder *order = tcx_plan_result_order(answer, (int)rank);
        g_autoptr(TcxPlan) plan = tcx_plan_from_order(answer->graph, order, objective);
        Position found = {0};

        for (TcxObjective each = 0; each < TCX_N_OBJECTIVES; each++) {
            found.cost[each] = plan->cost.of[each].value;
            g_assert_cmpfloat(order->cost.of[each].value, ==, found.cost[each]);
        }
        g_assert_cmpint(
            compare_ends(&found, &g_array_index(ends, Position, rank), GINT_TO_POINTER(objective)),
            ==, 0);
        g_assert_true(
            g_hash_table_add(seen, g_bytes_new(order->moves.at, order->moves.n * sizeof(int))));
    }
}

static void test_ranking_matches_brute_force(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (int round = 0; round < 300; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, round % 2 ? 3 : 12);

        for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
            g_autoptr(GArray) ends = every_order(problem, rule, (TcxList){NULL, 0});

            for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
                g_autoptr(TcxPlanResult) answer =
                    problems_solve(problem, rule, objective, &(TcxPlanOptions){.n_ranked = 30});

                check_ranking(answer, ends, 30);
                g_assert_cmpfloat(tcx_graph_count_orders(answer->graph).value, ==, ends->len);
                g_assert_cmpfloat(tcx_graph_worst_cost(answer->graph, objective).value, ==,
                                  g_array_index(ends, Position, ends->len - 1).cost[objective]);
            }
        }
    }
}

static void test_given_start_matches_brute_force(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);

    for (int round = 0; round < 400; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, 9);
        g_autoptr(GArray) order = tcx_ids_new();
        g_autoptr(GError) error = NULL;

        for (int index = problem->n_output; index < problem->n_indices; index++) {
            if (g_rand_boolean(rand))
                g_array_insert_val(order, g_rand_int_range(rand, 0, (int)order->len + 1), index);
        }
        problem->settings.moves = round % TCX_N_MOVES;
        problem->settings.objective = round % TCX_N_OBJECTIVES;

        const TcxPlanOptions search = {.prefix.sums = tcx_ids_list(order),
                                       .with_graph = TRUE,
                                       .whole_graph = g_rand_boolean(rand),
                                       .n_ranked = 10};
        g_autoptr(GArray) ends = every_order(problem, problem->settings.moves, search.prefix.sums);
        g_autoptr(TcxPlanResult) answer = tcx_plan_problem(problem, &search, NULL, &error);

        if (ends->len == 0)
            g_assert_error(error, TCX_ERROR, TCX_ERROR_BAD_INPUT);
        else
            check_ranking(answer, ends, 10);
    }
}

static void test_printed_order_can_be_given_back(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);

    for (int round = 0; round < 300; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, 9);
        const TcxMoves rule = round % TCX_N_MOVES;
        const TcxObjective objective = round % TCX_N_OBJECTIVES;
        g_autoptr(TcxPlanResult) first = problems_solve(problem, rule, objective, NULL);
        g_autoptr(GArray) order = tcx_ids_new();

        for (int k = 0; k < tcx_plan_n_steps(first->plan); k++) {
            const TcxList summed = tcx_plan_step(first->plan, k)->summed;

            g_array_append_vals(order, summed.at, summed.n);
        }

        g_autoptr(TcxPlanResult) again = problems_solve(
            problem, rule, objective, &(TcxPlanOptions){.prefix.sums = tcx_ids_list(order)});

        g_assert_cmpint(tcx_cost_compare(&first->plan->cost, &again->plan->cost, objective), ==, 0);
    }
}

static void test_peak_limit_matches_brute_force(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(6);

    for (int round = 0; round < 200; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, 9);
        g_autoptr(GArray) ends = every_order(problem, round % TCX_N_MOVES, (TcxList){NULL, 0});
        const TcxCount limit =
            tcx_count(g_array_index(ends, Position, ends->len / 2).cost[TCX_OBJECTIVE_PEAK]);
        g_autoptr(TcxPlanResult) answer =
            problems_solve(problem, round % TCX_N_MOVES, round % TCX_N_OBJECTIVES,
                           &(TcxPlanOptions){.peak_limit = &limit, .n_ranked = 10});

        for (guint i = ends->len; i-- > 0;) {
            if (g_array_index(ends, Position, i).cost[TCX_OBJECTIVE_PEAK] > limit.value)
                g_array_remove_index_fast(ends, i);
        }
        check_ranking(answer, ends, 10);
    }
}

static void append_size(JsonObject *sizes, const char *index, JsonNode *size, gpointer text)
{
    g_string_append_printf(text, "%s=%" G_GINT64_FORMAT ",", index, json_node_get_int(size));
}

/* json-glib reads integers as 64-bit, so the file's larger ones are given a decimal point. */
static JsonNode *read_plans(void)
{
    g_autofree char *path = files_source_path("tests/data/plans.json");
    g_autofree char *text = files_read(path);
    g_autoptr(GRegex) long_integer = g_regex_new("[0-9]{18,}", 0, 0, NULL);
    g_autofree char *readable = g_regex_replace(long_integer, text, -1, 0, "\\0.0", 0, NULL);

    return files_parse_json(readable);
}

static void check_count(const TcxPlan *plan, TcxObjective objective, JsonObject *expected)
{
    const double want = json_object_get_double_member(expected, tcx_objective_names[objective]);

    g_assert_cmpfloat_with_epsilon(plan->cost.of[objective].value, want,
                                   want < 0x1p53 ? 0.5 : 1e-12 * want);
}

static void check_front(TcxProblem *problem, TcxMoves rule, JsonArray *expected)
{
    g_autoptr(TcxPlanResult) answer =
        problems_solve(problem, rule, TCX_OBJECTIVE_MEMORY, &(TcxPlanOptions){.with_front = TRUE});

    g_assert_true(answer->front_exact);
    g_assert_cmpuint(answer->front->len, ==, json_array_get_length(expected));
    for (guint i = 0; i < answer->front->len; i++) {
        check_count(answer->front->pdata[i], TCX_OBJECTIVE_PEAK,
                    json_array_get_object_element(expected, i));
        check_count(answer->front->pdata[i], TCX_OBJECTIVE_MADDS,
                    json_array_get_object_element(expected, i));
    }
}

static void check_worked_case(TcxProblem *problem, TcxMoves rule, JsonObject *expected)
{
    check_front(problem, rule, json_object_get_array_member(expected, "front"));
    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
        g_autoptr(TcxPlanResult) answer = problems_solve(problem, rule, objective, NULL);
        JsonObject *best = json_object_get_object_member(
            json_object_get_object_member(expected, "best"), tcx_objective_names[objective]);

        g_assert_cmpint(answer->graph->states->len, ==,
                        json_object_get_int_member(expected, "states"));
        g_assert_cmpint(answer->graph->moves->len, ==,
                        json_object_get_int_member(expected, "moves"));
        g_assert_cmpfloat(tcx_graph_count_orders(answer->graph).value, ==,
                          json_object_get_double_member(expected, "orders"));
        check_count(answer->plan, objective, best);
        check_count(answer->plan, tcx_objective_tie_break(objective), best);
    }
}

static void test_worked_cases(void)
{
    g_autoptr(JsonNode) root = read_plans();
    JsonArray *cases = json_node_get_array(root);

    g_assert_cmpuint(json_array_get_length(cases), >, 30);
    for (guint i = 0; i < json_array_get_length(cases); i++) {
        JsonObject *one = json_array_get_object_element(cases, i);
        g_autoptr(GString) sizes = g_string_new(NULL);

        json_object_foreach_member(json_object_get_object_member(one, "sizes"), append_size, sizes);
        g_test_message("%s", json_object_get_string_member(one, "name"));

        g_autoptr(TcxProblem) problem =
            problems_from_einsum(json_object_get_string_member(one, "einsum"), sizes->str);

        for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++)
            check_worked_case(problem, rule,
                              json_object_get_object_member(one, tcx_moves_names[rule]));
    }
}

static void test_cheaper_order_is_offered(void)
{
    g_autoptr(TcxProblem) wasteful = problems_from_einsum("ir,jr,kr->i", "i=50,j=60,k=70,r=8");
    g_autoptr(TcxProblem) sound = problems_from_einsum("ij,jk,kl->il", "i=5,j=6,k=7,l=8");
    g_autoptr(TcxPlanResult) noted = tcx_plan_problem(wasteful, &(TcxPlanOptions){0}, NULL, NULL);
    g_autoptr(TcxPlanResult) plain = tcx_plan_problem(sound, &(TcxPlanOptions){0}, NULL, NULL);

    g_assert_cmpfloat(noted->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, 50 * 60 * 70 * 8);
    g_assert_cmpfloat(noted->cheaper->cost.of[TCX_OBJECTIVE_MADDS].value, ==, (50 + 60 + 70) * 8);
    g_assert_null(plain->cheaper);
}

static void test_run_takes_the_better_rule(void)
{
    const TcxPlanOptions search = {.purpose = TCX_PURPOSE_RUN};
    g_autoptr(TcxProblem) outer = problems_from_einsum("v,uvw,u->w", "v=2,u=3,w=20");
    g_autoptr(TcxProblem) cp = problems_from_einsum("ir,jr,kr->ijk", "i=6,j=7,k=8,r=3");
    g_autoptr(TcxPlanResult) by_pair = tcx_plan_problem(outer, &search, NULL, NULL);
    g_autoptr(TcxPlanResult) by_index = tcx_plan_problem(cp, &search, NULL, NULL);

    g_assert_cmpint(by_pair->plan->moves, ==, TCX_MOVES_PAIR);
    g_assert_cmpfloat(by_pair->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, 2 * 3 + 2 * 3 * 20);
    g_assert_cmpint(by_index->plan->moves, ==, TCX_MOVES_INDEX);
    g_assert_cmpfloat(by_index->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, 6 * 7 * 8 * 3);
}

/* A star: 100 vectors' outer product, summed over the one index that they share. */
static void test_counts_past_a_double(void)
{
    g_autoptr(GString) output = g_string_new("X(i0");
    g_autoptr(GString) rest = g_string_new(") =");
    g_autoptr(GString) sizes = g_string_new("\nr = 2");

    for (int i = 0; i < 100; i++) {
        if (i > 0)
            g_string_append_printf(output, ",i%d", i);
        g_string_append_printf(rest, " U%d(i%d,r)", i, i);
        g_string_append_printf(sizes, ", i%d = 1048576", i);
    }

    g_autofree char *text = g_strconcat(output->str, rest->str, sizes->str, NULL);
    g_autoptr(TcxProblem) problem = problems_parse(text);
    g_autoptr(TcxPlanResult) answer = tcx_plan_problem(problem, &(TcxPlanOptions){0}, NULL, NULL);
    const TcxCount madds = answer->plan->cost.of[TCX_OBJECTIVE_MADDS];
    g_autofree char *written = tcx_format_count(madds);

    g_assert_true(isinf(tcx_count_to_double(madds)));
    g_assert_cmpfloat(tcx_count_log2(madds), ==, 100 * 20 + 1);
    g_assert_cmpfloat(tcx_count_log2(tcx_count_add(madds, madds)), ==, 100 * 20 + 2);
    g_assert_cmpstr(written, ==, "2.30e+602");
}

static void test_too_large_a_graph_is_refused(void)
{
    g_autofree char *large = problems_tucker_text(40);
    g_autofree char *small = problems_tucker_text(12);
    g_autoptr(TcxProblem) problem = problems_parse(large);
    g_autoptr(TcxProblem) hurried = problems_parse(small);
    const TcxBudget spent = {.fixed = TRUE};
    g_autoptr(GError) error = NULL;

    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        g_assert_null(tcx_graph_build(problem, &(TcxGraphOptions){.rule = rule}, &error));
        g_assert_error(error, TCX_ERROR, TCX_ERROR_TOO_LARGE);
        g_clear_error(&error);
    }
    g_assert_null(tcx_graph_build(hurried, &(TcxGraphOptions){.budget = &spent}, &error));
    assert_contains(error->message, "budget");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/search/ranking-matches-brute-force", test_ranking_matches_brute_force);
    g_test_add_func("/search/given-start-matches-brute-force",
                    test_given_start_matches_brute_force);
    g_test_add_func("/search/printed-order-can-be-given-back",
                    test_printed_order_can_be_given_back);
    g_test_add_func("/search/peak-limit-matches-brute-force", test_peak_limit_matches_brute_force);
    g_test_add_func("/search/worked-cases-come-out-right", test_worked_cases);
    g_test_add_func("/search/order-of-under-half-the-work-is-offered",
                    test_cheaper_order_is_offered);
    g_test_add_func("/search/run-takes-the-better-rule", test_run_takes_the_better_rule);
    g_test_add_func("/search/counts-go-past-a-double", test_counts_past_a_double);
    g_test_add_func("/search/too-large-a-graph-is-refused", test_too_large_a_graph_is_refused);
    return g_test_run();
}
