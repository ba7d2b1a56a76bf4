#include "ui/solution.h"

#include "engine/run/fit.h"
#include "ui/figures/export.h"
#include "ui/report/describe.h"
#include "ui/report/standing.h"

TcxSolution *tcx_solution_ref(TcxSolution *solution)
{
    return g_atomic_rc_box_acquire(solution);
}

static void clear(gpointer data)
{
    TcxSolution *solution = data;

    g_clear_pointer(&solution->answer, tcx_answer_unref);
    g_clear_pointer(&solution->layout, tcx_graph_layout_free);
    g_free(solution->bytes);
    g_free(solution->standing);
}

void tcx_solution_unref(TcxSolution *solution)
{
    g_atomic_rc_box_release_full(solution, clear);
}

typedef struct {
    TcxProblem *problem;
    TcxSearch search;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;

    tcx_problem_unref(job->problem);
    if (job->search.start)
        tcx_plan_unref((TcxPlan *)job->search.start);
    g_free(job);
}

static void find(GTask *task, gpointer owner, gpointer data, GCancellable *cancellable)
{
    const Job *job = data;
    const TcxConfig config = tcx_config_default(TCX_BACKEND_OPENMP);
    g_autoptr(TcxSolution) solution = g_atomic_rc_box_new0(TcxSolution);
    GError *error = NULL;
    const TcxAnswer *answer = solution->answer =
        tcx_search_to_fit(job->problem, &job->search, &config, TCX_ANY_MEMORY, &error);

    if (answer && answer->graph && !g_cancellable_set_error_if_cancelled(cancellable, &error))
        solution->layout = tcx_graph_layout_new(answer, &error);
    if (!answer || error) {
        g_task_return_error(task, error);
        return;
    }

    solution->standing = tcx_describe_standing(answer);
    if (answer->graph)
        solution->n_orders = tcx_graph_count_orders(answer->graph);
    solution->bytes = g_new0(TcxCount, answer->plans->len);
    for (guint rank = 0; rank < answer->plans->len; rank++)
        solution->bytes[rank] = tcx_predict_bytes(answer->plans->pdata[rank], &config).total;
    g_task_return_pointer(task, g_steal_pointer(&solution), (GDestroyNotify)tcx_solution_unref);
}

void tcx_solution_find_async(gpointer owner, TcxProblem *problem, const TcxSearch *search,
                             GAsyncReadyCallback callback)
{
    g_autoptr(GTask) task = g_task_new(owner, search->cancellable, callback, NULL);
    Job job = {tcx_problem_ref(problem), *search};

    job.search.with_graph = TRUE;
    job.search.n_ranked = TCX_EXPORT_ORDERS;
    job.search.start = search->start ? tcx_plan_copy(search->start) : NULL;
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    g_task_run_in_thread(task, find);
}

TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
