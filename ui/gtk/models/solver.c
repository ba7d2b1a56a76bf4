#include "ui/gtk/models/solver.h"

#include "engine/worker/calibration.h"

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
    const TcxConfig config = tcx_config_default(TCX_DEFAULT_BACKEND);
    GError *error = NULL;

    job->search.config = &config;

    g_autoptr(TcxPlanResult) answer =
        job->earlier ? tcx_plan_result_ref(job->earlier->answer)
                     : tcx_calibrate_and_plan(job->problem, &job->search, &error);

    job->search.prefix.steps = job->problem->steps;

    TcxSolution *solution =
        answer ? tcx_solution_new(job->problem, answer, &job->search, job->earlier, &error) : NULL;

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
    job.search.start = search->start ? tcx_plan_ref(search->start) : NULL;
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    g_task_run_in_thread(task, find);
}

TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
