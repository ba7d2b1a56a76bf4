#include "engine/planner/solution.h"

#include "engine/planner/planner.h"
#include "engine/search/follow-prefix.h"

/* The rest of an order starts from the best one's tree, so it needs less time than that did. */
#define FOLLOW_SHARE 0.3

TcxSolution *tcx_solution_ref(TcxSolution *solution)
{
    return g_atomic_rc_box_acquire(solution);
}

static void clear(gpointer data)
{
    TcxSolution *solution = data;

    tcx_problem_unref(solution->problem);
    tcx_plan_result_unref(solution->answer);
    g_clear_pointer(&solution->chosen, tcx_plan_unref);
}

void tcx_solution_unref(TcxSolution *solution)
{
    g_atomic_rc_box_release_full(solution, clear);
}

/* With the answer's moves if the steps are such, so that both orders lie in one graph. */
static TcxProblem *settle_moves(const TcxSolution *solution, TcxPrefix prefix)
{
    TcxProblem *problem = tcx_problem_copy(solution->problem, 0);
    guint rules = 1U << solution->answer->plan->moves;

    if (tcx_prefix_check(problem, prefix, &rules, NULL))
        problem->settings.moves = (int)solution->answer->plan->moves;
    return problem;
}

/* Steps that cannot fit are followed all the same: the user is then told what they would need. */
static gboolean search_rest(TcxSolution *solution, const TcxPlanOptions *asked, GError **error)
{
    g_autoptr(TcxProblem) problem = settle_moves(solution, asked->prefix);
    g_autoptr(TcxPlan) model = g_steal_pointer(&solution->chosen);
    TcxPlanOptions search = {
        .config = &solution->answer->config,
        .objective = &solution->answer->objective,
        .prefix = asked->prefix,
        .start = solution->chosen_exact ? NULL : model,
        .budget = FOLLOW_SHARE * (asked->budget > 0 ? asked->budget : TCX_DEFAULT_BUDGET),
        .work = FOLLOW_SHARE * asked->work,
        .threads = asked->threads,
        .cancellable = asked->cancellable,
    };
    g_autoptr(TcxPlanResult) answer = tcx_plan_problem(problem, &search, NULL, NULL);

    search.config = NULL;
    if (!answer)
        answer = tcx_plan_problem(problem, &search, NULL, error);
    if (!answer)
        return FALSE;
    solution->chosen = tcx_plan_ref(answer->plan);
    solution->chosen_exact = tcx_plan_result_is_exact(answer);
    return TRUE;
}

/* A plan that was the best under fewer steps stays so under more of its own. */
static gboolean follow(TcxSolution *solution, const TcxPlanOptions *search,
                       const TcxSolution *earlier, GError **error)
{
    const int n_forced = tcx_prefix_n_steps(search->prefix);
    const int by_best = tcx_prefix_count_followed(solution->answer->plan, search->prefix);
    const int by_last =
        earlier && earlier->chosen ? tcx_prefix_count_followed(earlier->chosen, search->prefix) : 0;
    const gboolean from_last = earlier && by_last > by_best;

    solution->chosen = tcx_plan_ref(from_last ? earlier->chosen : solution->answer->plan);
    solution->chosen_exact =
        from_last ? earlier->chosen_exact : tcx_plan_result_is_exact(solution->answer);
    return by_best == n_forced ||
           (from_last && by_last == n_forced && earlier->n_forced <= n_forced) ||
           search_rest(solution, search, error);
}

TcxSolution *tcx_solution_new(TcxProblem *problem, TcxPlanResult *answer,
                              const TcxPlanOptions *search, const TcxSolution *earlier,
                              GError **error)
{
    g_autoptr(TcxSolution) solution = g_atomic_rc_box_new0(TcxSolution);

    solution->problem = tcx_problem_ref(problem);
    solution->answer = tcx_plan_result_ref(answer);
    if (answer->graph)
        solution->n_orders = earlier ? earlier->n_orders : tcx_graph_count_orders(answer->graph);
    if (tcx_prefix_n_steps(search->prefix) > 0) {
        if (!follow(solution, search, earlier, error))
            return NULL;
        solution->n_forced = tcx_prefix_count_followed(solution->chosen, search->prefix);
    }
    return g_steal_pointer(&solution);
}
