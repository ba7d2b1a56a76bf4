/* The exact search over subsets, against the whole state graph and textbook recurrences. */
#include "engine/search/exact/subsets.h"
#include "tests/support/problems.h"
#include "tests/support/recount.h"

#include <math.h>

static const TcxBudget endless = {.fixed = TRUE, .work = G_MAXDOUBLE, .threads = 1};

static TcxGraph *graph_of(TcxProblem *problem, TcxMoves rule)
{
    return tcx_graph_build(problem, &(TcxGraphOptions){.rule = rule}, NULL);
}

static void check_against_graph(const TcxQuery *query, const TcxGraph *graph)
{
    g_autoptr(GArray) orders = tcx_graph_rank(graph, query->objective, query->peak_limit, 1);
    const TcxCost *best = orders->len > 0 ? &g_array_index(orders, TcxOrder, 0).cost : NULL;

    /* With no bound, and with the tightest there is. */
    for (int bounded = 0; bounded < 2; bounded++) {
        g_autoptr(GPtrArray) plans =
            tcx_subsets_search(query, graph->rule, bounded ? best : NULL, &endless, &(double){0});

        g_assert_cmpuint(plans->len, ==, orders->len);
        if (!best)
            continue;
        recount_plan(plans->pdata[0]);
        g_assert_true(tcx_query_admits(query, &tcx_plans_get(plans, 0)->cost));
        g_assert_cmpint(tcx_cost_compare(&tcx_plans_get(plans, 0)->cost, best, query->objective),
                        ==, 0);
    }
}

static void test_optimum_matches_the_graph(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(11);

    for (int round = 0; round < 240; round++) {
        const TcxMoves rule = round % 2 ? TCX_MOVES_PAIR : TCX_MOVES_INDEX;
        const int most_size = round % 3 ? 9 : 2;
        g_autoptr(TcxProblem) problem =
            round % 8 < 2 ? problems_random(rand, 7, most_size)
                          : problems_network(rand, rule == TCX_MOVES_PAIR ? 7 : 9, most_size);

        if (problem->n_inputs == 1)
            continue;

        g_autoptr(TcxGraph) graph = graph_of(problem, rule);
        g_autoptr(GArray) leanest = tcx_graph_rank(graph, TCX_OBJECTIVE_PEAK, NULL, 1);
        const TcxCount least = g_array_index(leanest, TcxOrder, 0).cost.of[TCX_OBJECTIVE_PEAK];
        const TcxCount limits[] = {tcx_count_below(least), least,
                                   tcx_count(floor(least.value * 1.2))};

        for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
            for (gsize i = 0; i <= G_N_ELEMENTS(limits); i++)
                check_against_graph(
                    &(TcxQuery){problem, 0, objective, i > 0 ? &limits[i - 1] : NULL, .n_plans = 1},
                    graph);
        }
    }
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The same for any sequence of the same steps. */
static char *spell_tree(const TcxPlan *plan, int operand)
{
    if (operand < plan->problem->n_inputs)
        return g_strdup_printf("%d", operand);

    const TcxList operands = tcx_plan_step(plan, operand - plan->problem->n_inputs)->operands;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(operands.n, g_free, TRUE);

    for (int i = 0; i < operands.n; i++)
        g_ptr_array_add(parts, spell_tree(plan, operands.at[i]));
    g_ptr_array_sort(parts, compare_texts);

    g_autofree char *inner = g_strjoinv(" ", (char **)parts->pdata);

    return g_strconcat("(", inner, ")", NULL);
}

static gboolean is_new_tree(GHashTable *seen, const TcxPlan *plan)
{
    return g_hash_table_add(seen,
                            spell_tree(plan, plan->problem->n_inputs + tcx_plan_n_steps(plan) - 1));
}

static void test_best_trees_match_the_graph(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(12);

    for (int round = 0; round < 80; round++) {
        g_autoptr(TcxProblem) problem = problems_network(rand, 5, 6);
        g_autoptr(TcxGraph) graph = graph_of(problem, round % 2 ? TCX_MOVES_PAIR : TCX_MOVES_INDEX);
        const TcxQuery query = {problem, 0, round / 2 % TCX_N_OBJECTIVES, .n_plans = 12};
        g_autoptr(GArray) orders = tcx_graph_rank(graph, query.objective, NULL, 100000);
        g_autoptr(GPtrArray) plans =
            tcx_subsets_search(&query, graph->rule, NULL, &endless, &(double){0});
        g_autoptr(GHashTable) in_graph =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        guint rank = 0;

        for (guint i = 0; i < orders->len && (int)rank < query.n_plans; i++) {
            g_autoptr(TcxPlan) plan =
                tcx_plan_from_order(graph, &g_array_index(orders, TcxOrder, i), query.objective);

            if (!is_new_tree(in_graph, plan))
                continue;
            g_assert_cmpuint(rank, <, plans->len);
            recount_plan(plans->pdata[rank]);
            g_assert_true(is_new_tree(found, plans->pdata[rank]));
            g_assert_cmpint(
                tcx_cost_compare(&tcx_plans_get(plans, rank++)->cost, &plan->cost, query.objective),
                ==, 0);
        }
        g_assert_cmpuint(plans->len, ==, rank);
    }
}

#define CHAIN 140

/* The sets of so many inputs take three words. */
static void test_long_chain_matches_the_textbook(void)
{
    static double least[CHAIN][CHAIN];
    g_autoptr(GRand) rand = g_rand_new_with_seed(13);
    g_autoptr(GString) text = g_string_new(NULL);
    double sizes[CHAIN + 1];

    g_string_printf(text, "X(i0,i%d) =", CHAIN);
    for (int i = 0; i < CHAIN; i++)
        g_string_append_printf(text, " M%d(i%d,i%d)", i, i, i + 1);
    for (int i = 0; i <= CHAIN; i++) {
        sizes[i] = g_rand_int_range(rand, 2, 100);
        g_string_append_printf(text, "\ni%d = %.0f", i, sizes[i]);
    }
    for (int length = 1; length < CHAIN; length++) {
        for (int first = 0, last = length; last < CHAIN; first++, last++) {
            least[first][last] = INFINITY;
            for (int cut = first; cut < last; cut++)
                least[first][last] =
                    fmin(least[first][last], least[first][cut] + least[cut + 1][last] +
                                                 sizes[first] * sizes[cut + 1] * sizes[last + 1]);
        }
    }

    g_autoptr(TcxProblem) problem = problems_parse(text->str);
    g_autoptr(TcxPlanResult) answer = problems_solve(problem, TCX_MOVES_INDEX, TCX_OBJECTIVE_MADDS,
                                                     &(TcxPlanOptions){.work = 100});

    recount_plan(answer->plan);
    g_assert_null(answer->graph);
    g_assert_true(tcx_plan_result_is_exact(answer));
    g_assert_cmpfloat(answer->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, least[0][CHAIN - 1]);
}

/* These are past the size that is solved from the graph, which then only draws the answer. */
static void test_answer_is_first_in_its_graph(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(14);

    for (int round = 0; round < 60; round++) {
        g_autoptr(TcxProblem) problem = problems_network(rand, 8, 3);
        const TcxObjective objective = round % TCX_N_OBJECTIVES;
        const int first = problem->n_indices - 1;
        const TcxPlanOptions search = {
            .prefix.sums = {&first, round % 5 == 0}, .n_ranked = 5, .work = 50};
        g_autoptr(TcxPlanResult) drawn =
            problems_solve(problem, round % TCX_N_MOVES, objective, &search);
        g_autoptr(GArray) orders = tcx_graph_rank(drawn->graph, objective, NULL, 5);

        recount_plan(drawn->plan);
        g_assert_true(tcx_plan_result_is_exact(drawn));
        g_assert_cmpuint(drawn->plans->len, ==, orders->len);
        for (guint rank = 0; rank < orders->len; rank++) {
            const TcxCost *cost = &tcx_plans_get(drawn->plans, rank)->cost;

            g_assert_cmpint(
                tcx_cost_compare(cost, &g_array_index(orders, TcxOrder, rank).cost, objective), ==,
                0);
            g_assert_cmpint(tcx_cost_compare(cost, &tcx_plan_result_order(drawn, (int)rank)->cost,
                                             TCX_OBJECTIVE_PEAK),
                            ==, 0);
        }
    }
}

static void test_front_matches_the_graph(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(15);
    guint longest = 0;

    for (int round = 0; round < 40; round++) {
        g_autoptr(TcxProblem) problem = problems_network(rand, 8, 12);
        g_autoptr(TcxPlanResult) answer =
            problems_solve(problem, round % 2 ? TCX_MOVES_PAIR : TCX_MOVES_INDEX,
                           TCX_OBJECTIVE_MADDS, &(TcxPlanOptions){.with_front = TRUE, .work = 100});
        TcxCount above = tcx_count(1e300);

        g_assert_true(answer->front_exact);
        longest = MAX(longest, answer->front->len);
        for (guint i = answer->front->len + 1; i-- > 0;) {
            g_autoptr(GArray) under = tcx_graph_rank(answer->graph, TCX_OBJECTIVE_MADDS, &above, 1);

            g_assert_cmpuint(under->len, ==, i > 0);
            if (i == 0)
                break;

            const TcxPlan *point = tcx_plans_get(answer->front, i - 1);

            recount_plan(point);
            g_assert_cmpfloat(point->cost.of[TCX_OBJECTIVE_PEAK].value, <=, above.value);
            g_assert_cmpfloat(point->cost.of[TCX_OBJECTIVE_MADDS].value, ==,
                              g_array_index(under, TcxOrder, 0).cost.of[TCX_OBJECTIVE_MADDS].value);
            above = tcx_count(point->cost.of[TCX_OBJECTIVE_PEAK].value - 1);
        }
    }
    g_assert_cmpuint(longest, >, 2);
}

static void test_lattice_peak_is_proven(void)
{
    g_autofree char *text = problems_lattice_text(4, 4, 0);
    g_autoptr(TcxProblem) problem = problems_parse(text);
    g_autoptr(TcxPlanResult) by_index =
        problems_solve(problem, TCX_MOVES_INDEX, TCX_OBJECTIVE_PEAK, &(TcxPlanOptions){.work = 50});
    g_autoptr(TcxPlanResult) by_pair =
        problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_PEAK, &(TcxPlanOptions){.work = 50});

    recount_plan(by_index->plan);
    recount_plan(by_pair->plan);
    g_assert_true(tcx_plan_result_is_exact(by_index) && tcx_plan_result_is_exact(by_pair));
    g_assert_cmpint(
        tcx_cost_compare(&by_pair->plan->cost, &by_index->plan->cost, TCX_OBJECTIVE_PEAK), <=, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/exact/optimum-matches-the-graph", test_optimum_matches_the_graph);
    g_test_add_func("/exact/best-trees-match-the-graph", test_best_trees_match_the_graph);
    g_test_add_func("/exact/long-chain-matches-the-textbook", test_long_chain_matches_the_textbook);
    g_test_add_func("/exact/answer-is-first-in-its-graph", test_answer_is_first_in_its_graph);
    g_test_add_func("/exact/front-matches-the-graph", test_front_matches_the_graph);
    g_test_add_func("/exact/lattice-peak-is-proven", test_lattice_peak_is_proven);
    return g_test_run();
}
