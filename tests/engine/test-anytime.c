/* The anytime search: its plans are sound, good and repeatable, and it always ends. */
#include "engine/search/anytime/anytime.h"
#include "tests/support/problems.h"
#include "tests/support/recount.h"

#include <math.h>

static TcxProblem *lattice(int side, guint32 shuffle)
{
    g_autofree char *text = problems_lattice_text(side, side, shuffle);

    return problems_parse(text);
}

static double madds_of(const TcxPlan *plan)
{
    return tcx_count_to_double(plan->cost.of[TCX_OBJECTIVE_MADDS]);
}

static void check_report(TcxPlan *plan, gpointer last)
{
    recount_plan(plan);
    g_assert_cmpfloat(plan->cost.of[plan->objective].value, <=, *(double *)last);
    *(double *)last = plan->cost.of[plan->objective].value;
}

static void test_plans_are_near_the_graphs_best(void)
{
    const TcxBudget budget = {.fixed = TRUE, .work = 3e4, .threads = 1};
    g_autoptr(GRand) rand = g_rand_new_with_seed(21);
    const int rounds = 180;
    double excess[TCX_N_MOVES] = {0};

    for (int round = 0; round < rounds; round++) {
        const TcxMoves rule = round % TCX_N_MOVES;
        g_autoptr(TcxProblem) problem =
            round % 5 == 0 ? problems_random(rand, 6, 9) : problems_network(rand, 7, 9);
        double reported = INFINITY;
        const TcxQuery query = {problem,
                                1U << rule,
                                round % TCX_N_OBJECTIVES,
                                .n_plans = 1,
                                .on_plan = check_report,
                                .on_plan_data = &reported};
        g_autoptr(TcxPlanResult) exact = problems_solve(problem, rule, query.objective, NULL);
        g_autoptr(TcxAnytime) search = tcx_anytime_new(&query, &budget);

        tcx_anytime_run(search, &budget);

        const TcxPlan *plan = tcx_plans_get(tcx_anytime_plans(search), 0);

        g_assert_cmpint(plan->moves, ==, rule);
        g_assert_cmpfloat(plan->cost.of[query.objective].value, ==, reported);
        g_assert_cmpint(tcx_cost_compare(&plan->cost, &exact->plan->cost, query.objective), >=, 0);
        excess[rule] += log2((reported + 1) / (exact->plan->cost.of[query.objective].value + 1));
    }
    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        g_test_message("%s: %.3f bits over", tcx_moves_names[rule],
                       excess[rule] * TCX_N_MOVES / rounds);
        g_assert_cmpfloat(excess[rule] * TCX_N_MOVES / rounds, <,
                          rule == TCX_MOVES_PAIR ? 0.02 : 0.5);
    }
}

/* Row by row, a tensor at a time, no result has more than a row of bonds and one. */
static void test_lattice_beats_the_plain_sweep(void)
{
    const int side = 12;

    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
        const double widest = exp2(side + 1);
        const double sweep[] = {side * side * widest, 2 * widest, widest, side * side * 4 * widest};
        g_autoptr(TcxProblem) problem = lattice(side, objective);
        g_autoptr(TcxPlanResult) answer = problems_solve(problem, objective % TCX_N_MOVES,
                                                         objective, &(TcxPlanOptions){.work = 3});

        recount_plan(answer->plan);
        g_assert_false(tcx_plan_result_is_exact(answer));
        g_assert_cmpfloat(answer->plan->cost.of[objective].value, <=,
                          sweep[objective] * (answer->plan->moves == TCX_MOVES_SINGLE ? 4 : 2));
    }
}

static void test_wide_lattice_is_swept(void)
{
    const int side = 40;
    g_autoptr(TcxProblem) problem = lattice(side, 5);
    g_autoptr(TcxPlanResult) answer =
        problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS, &(TcxPlanOptions){.work = 1});

    g_assert_cmpfloat(madds_of(answer->plan), <=, side * side * exp2(side + 3));
}

static void test_shuffling_does_not_matter(void)
{
    double least = INFINITY;
    double most = 0;

    for (guint32 shuffle = 0; shuffle < 3; shuffle++) {
        g_autoptr(TcxProblem) problem = lattice(10, shuffle);
        g_autoptr(TcxPlanResult) answer = problems_solve(
            problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS, &(TcxPlanOptions){.work = 3});

        least = fmin(least, madds_of(answer->plan));
        most = fmax(most, madds_of(answer->plan));
    }
    g_assert_cmpfloat(most, <, 1.1 * least);
}

static void test_fixed_work_repeats_on_any_threads(void)
{
    g_autoptr(TcxProblem) problem = lattice(12, 1);
    g_autoptr(TcxPlanResult) alone =
        tcx_plan_problem(problem, &(TcxPlanOptions){.work = 1, .threads = 1}, NULL, NULL);
    g_autoptr(TcxPlanResult) shared =
        tcx_plan_problem(problem, &(TcxPlanOptions){.work = 1, .threads = 3}, NULL, NULL);

    problem->settings.seed++;

    g_autoptr(TcxPlanResult) other =
        tcx_plan_problem(problem, &(TcxPlanOptions){.work = 1}, NULL, NULL);
    gboolean differs = FALSE;

    for (int k = 0; k < tcx_plan_n_steps(alone->plan); k++) {
        const TcxList operands = tcx_plan_step(alone->plan, k)->operands;

        g_assert_true(tcx_list_equal(operands, tcx_plan_step(shared->plan, k)->operands));
        differs |= !tcx_list_equal(operands, tcx_plan_step(other->plan, k)->operands);
    }
    g_assert_true(differs);
}

static void test_limit_and_start_are_kept_to(void)
{
    g_autoptr(TcxProblem) problem = lattice(12, 2);
    g_autoptr(TcxPlanResult) lean =
        problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_PEAK, &(TcxPlanOptions){.work = 2});
    const TcxCount *limit = &lean->plan->cost.of[TCX_OBJECTIVE_PEAK];
    g_autoptr(TcxPlanResult) held =
        problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS,
                       &(TcxPlanOptions){.work = 1, .peak_limit = limit, .start = lean->plan});
    const int order[] = {40, 7, 99};

    recount_plan(held->plan);
    g_assert_cmpfloat(held->plan->cost.of[TCX_OBJECTIVE_PEAK].value, <=, limit->value);
    g_assert_cmpfloat(madds_of(held->plan), <=, madds_of(lean->plan));

    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        g_autoptr(TcxPlanResult) has_prefix =
            problems_solve(problem, rule, TCX_OBJECTIVE_MADDS,
                           &(TcxPlanOptions){.work = 0.2, .prefix.sums = {order, 3}});

        recount_plan(has_prefix->plan);
        for (int k = 0; k < 3; k++)
            g_assert_cmpint(tcx_plan_step(has_prefix->plan, k)->summed.at[0], ==, order[k]);
    }
}

static void test_nothing_listed_beats_the_answer(void)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        g_autoptr(TcxProblem) problem = lattice(10, seed);
        g_autoptr(TcxPlanResult) answer =
            tcx_plan_problem(problem, &(TcxPlanOptions){.work = 0.2, .n_ranked = 3}, NULL, NULL);

        g_assert_cmpuint(answer->plans->len, >, 1);
        for (guint rank = 1; rank < answer->plans->len; rank++)
            g_assert_cmpint(tcx_cost_compare(&tcx_plans_get(answer->plans, rank - 1)->cost,
                                             &tcx_plans_get(answer->plans, rank)->cost,
                                             answer->objective),
                            <, 0);
        g_assert_true(
            !answer->cheaper ||
            tcx_cost_compare(&answer->plan->cost, &answer->cheaper->cost, answer->objective) < 0);
    }
}

static void stop_at_first(TcxPlan *plan, gpointer stop)
{
    g_cancellable_cancel(stop);
}

static void test_stop_keeps_the_best_so_far(void)
{
    g_autoptr(TcxProblem) problem = lattice(20, 0);
    g_autoptr(GCancellable) stop = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    TcxPlanOptions search = {
        .budget = 1e6, .stop = stop, .on_plan = stop_at_first, .on_plan_data = stop};
    g_autoptr(TcxPlanResult) answer = tcx_plan_problem(problem, &search, NULL, NULL);

    recount_plan(answer->plan);
    search.cancellable = stop;
    g_assert_null(tcx_plan_problem(problem, &search, NULL, &error));
    g_assert_error(error, TCX_ERROR, TCX_ERROR_STOPPED);
}

/* A core of high rank, an index that joins everything, no index in common, and an empty index. */
static void test_awkward_shapes_get_a_plan(void)
{
    g_autofree char *tucker = problems_tucker_text(40);
    g_autoptr(GString) hub = g_string_new("X() =");
    g_autoptr(GString) apart = g_string_new("X() =");
    g_autoptr(GString) sizes = g_string_new("\nh = 3");

    for (int i = 0; i < 300; i++) {
        g_string_append_printf(hub, " T%d(h,i%d,i%d)", i, i, i + 1);
        g_string_append_printf(apart, " T%d(i%d)", i, i);
        g_string_append_printf(sizes, ", i%d = %d", i, 1 + i % 2);
    }
    g_string_append(hub, sizes->str);

    g_autofree char *empty = g_strconcat(hub->str, ", i300 = 0", NULL);
    const char *texts[] = {tucker, g_string_append(hub, ", i300 = 2")->str,
                           g_string_append(apart, sizes->str)->str, empty};

    for (gsize i = 0; i < G_N_ELEMENTS(texts) * TCX_N_MOVES; i++) {
        g_autoptr(TcxProblem) problem = problems_parse(texts[i / TCX_N_MOVES]);

        problem->settings.moves = (int)(i % TCX_N_MOVES);

        g_autoptr(TcxPlanResult) answer =
            tcx_plan_problem(problem, &(TcxPlanOptions){.work = 0.3}, NULL, NULL);

        recount_plan(answer->plan);
    }
}

/* So many indices make the tree too large to anneal in one subtree. */
static void test_large_network_is_annealed_in_subtrees(void)
{
    g_autoptr(TcxProblem) problem = NULL;
    g_autofree char *text = problems_lattice_text(6, 800, 0);

    problem = problems_parse(text);

    g_autoptr(TcxPlanResult) first = problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS,
                                                    &(TcxPlanOptions){.budget = 1e-9});
    g_autoptr(TcxPlanResult) later =
        problems_solve(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS, &(TcxPlanOptions){.work = 2});

    g_assert_cmpfloat(madds_of(later->plan), <, madds_of(first->plan));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/anytime/plans-are-near-the-graphs-best", test_plans_are_near_the_graphs_best);
    g_test_add_func("/anytime/lattice-beats-the-plain-sweep", test_lattice_beats_the_plain_sweep);
    g_test_add_func("/anytime/wide-lattice-is-swept", test_wide_lattice_is_swept);
    g_test_add_func("/anytime/shuffling-does-not-matter", test_shuffling_does_not_matter);
    g_test_add_func("/anytime/fixed-work-repeats-on-any-threads",
                    test_fixed_work_repeats_on_any_threads);
    g_test_add_func("/anytime/limit-and-start-are-kept-to", test_limit_and_start_are_kept_to);
    g_test_add_func("/anytime/stop-keeps-the-best-so-far", test_stop_keeps_the_best_so_far);
    g_test_add_func("/anytime/awkward-shapes-get-a-plan", test_awkward_shapes_get_a_plan);
    g_test_add_func("/anytime/large-network-is-annealed-in-pieces",
                    test_large_network_is_annealed_in_subtrees);
    g_test_add_func("/anytime/nothing-listed-beats-the-answer",
                    test_nothing_listed_beats_the_answer);
    return g_test_run();
}
