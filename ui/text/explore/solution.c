#include "ui/text/explore/solution.h"

#include "engine/planner/planner.h"
#include "engine/search/follow-prefix.h"
#include "ui/text/summary.h"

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
    g_free(solution->summary);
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
static TcxPlan *search_rest(const TcxSolution *solution, const TcxPlanOptions *asked,
                            TcxPlan *model, GError **error)
{
    g_autoptr(TcxProblem) problem = settle_moves(solution, asked->prefix);
    g_autoptr(TcxPlan) start = model->exact ? NULL : tcx_plan_copy(model);
    const TcxPlanOptions search = {
        .objective = &solution->answer->objective,
        .prefix = asked->prefix,
        .start = start,
        .budget = FOLLOW_SHARE * (asked->budget > 0 ? asked->budget : TCX_DEFAULT_BUDGET),
        .work = FOLLOW_SHARE * asked->work,
        .threads = asked->threads,
        .cancellable = asked->cancellable,
    };

    /* A start that is held to the same limit could come back as the answer. */
    if (start)
        start->limit = 0;

    g_autoptr(TcxPlanResult) answer =
        tcx_search_to_fit(problem, &search, &solution->config, TCX_ANY_MEMORY, NULL);

    if (!answer)
        answer = tcx_search(problem, &search, error);
    if (answer)
        answer->plan->limit = problem->settings.memory_limit;
    return answer ? tcx_plan_ref(answer->plan) : NULL;
}

/* A plan that was the best under fewer steps stays so under more of its own. */
static TcxPlan *follow(const TcxSolution *solution, const TcxPlanOptions *search,
                       const TcxSolution *earlier, GError **error)
{
    const int n_given = tcx_prefix_n_steps(search->prefix);
    TcxPlan *best = solution->answer->plan;
    TcxPlan *last = earlier && earlier->chosen ? earlier->chosen : best;
    const int by_best = tcx_prefix_count_followed(best, search->prefix);
    const int by_last = tcx_prefix_count_followed(last, search->prefix);

    if (by_best == n_given)
        return tcx_plan_ref(best);
    if (earlier && by_last == n_given && earlier->n_forced <= n_given)
        return tcx_plan_ref(last);
    return search_rest(solution, search, by_last > by_best ? last : best, error);
}

TcxSolution *tcx_solution_new(TcxProblem *problem, TcxPlanResult *answer, const TcxConfig *config,
                              const TcxPlanOptions *search, const TcxSolution *earlier,
                              GError **error)
{
    g_autoptr(TcxSolution) solution = g_atomic_rc_box_new0(TcxSolution);

    solution->problem = tcx_problem_ref(problem);
    solution->config = *config;
    solution->answer = tcx_plan_result_ref(answer);
    solution->summary = earlier ? g_strdup(earlier->summary) : tcx_describe_summary(answer);
    if (answer->graph)
        solution->n_orders = earlier ? earlier->n_orders : tcx_graph_count_orders(answer->graph);
    if (tcx_prefix_n_steps(search->prefix) > 0) {
        solution->chosen = follow(solution, search, earlier, error);
        if (!solution->chosen)
            return NULL;
        solution->n_forced = tcx_prefix_count_followed(solution->chosen, search->prefix);
    }
    return g_steal_pointer(&solution);
}

typedef struct {
    TcxProblem *problem;
    TcxPlanOptions search;
    TcxSolution *earlier;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;

    tcx_problem_unref(job->problem);
    if (job->search.start)
        tcx_plan_unref((TcxPlan *)job->search.start);
    g_clear_pointer(&job->earlier, tcx_solution_unref);
    g_free(job);
}

static void find(GTask *task, gpointer owner, gpointer data, GCancellable *cancellable)
{
    Job *job = data;
    const TcxConfig config = tcx_config_default(TCX_BACKEND_OPENMP);
    GError *error = NULL;
    g_autoptr(TcxPlanResult) answer =
        job->earlier ? tcx_plan_result_ref(job->earlier->answer)
                     : tcx_search_for(job->problem, &job->search, &config, TCX_ANY_MEMORY, &error);

    job->search.prefix.steps = job->problem->steps;

    TcxSolution *solution =
        answer ? tcx_solution_new(job->problem, answer, &config, &job->search, job->earlier, &error)
               : NULL;

    if (solution)
        g_task_return_pointer(task, solution, (GDestroyNotify)tcx_solution_unref);
    else
        g_task_return_error(task, error);
}

void tcx_solution_find_async(gpointer owner, TcxProblem *problem, const TcxPlanOptions *search,
                             TcxSolution *earlier, GAsyncReadyCallback callback)
{
    g_autoptr(GTask) task = g_task_new(owner, search->cancellable, callback, NULL);
    Job job = {tcx_problem_ref(problem), *search, earlier ? tcx_solution_ref(earlier) : NULL};

    job.search.with_graph = TRUE;
    job.search.n_ranked = TCX_LISTED_ORDERS;
    job.search.start = search->start ? tcx_plan_copy(search->start) : NULL;
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    g_task_run_in_thread(task, find);
}

TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
