#include "ui/solution.h"

#include "ui/figures/export.h"
#include "ui/report/describe.h"

TcxSolution *tcx_solution_ref(TcxSolution *solution)
{
    return g_atomic_rc_box_acquire(solution);
}

static void clear(gpointer data)
{
    TcxSolution *solution = data;

    g_clear_pointer(&solution->answer, tcx_answer_free);
    g_clear_pointer(&solution->layout, tcx_graph_layout_free);
    g_clear_pointer(&solution->plans, g_ptr_array_unref);
    g_free(solution->standing);
}

void tcx_solution_unref(TcxSolution *solution)
{
    g_atomic_rc_box_release_full(solution, clear);
}

static void find(GTask *task, gpointer owner, gpointer problem, GCancellable *cancellable)
{
    const TcxSearch search = {
        .purpose = TCX_PURPOSE_EXPLORE,
        .n_ranked = TCX_EXPORT_ORDERS,
        .budget = TCX_DEFAULT_BUDGET,
        .cancellable = cancellable,
    };
    g_autoptr(TcxSolution) solution = g_atomic_rc_box_new0(TcxSolution);
    GError *error = NULL;
    const TcxAnswer *answer = solution->answer = tcx_search(problem, &search, &error);

    if (answer && !g_cancellable_set_error_if_cancelled(cancellable, &error))
        solution->layout = tcx_graph_layout_new(answer, &error);
    if (!answer || error) {
        g_task_return_error(task, error);
        return;
    }

    solution->standing = tcx_describe_standing(answer);
    solution->n_orders = tcx_graph_count_orders(answer->graph);
    solution->plans = g_ptr_array_new_with_free_func((GDestroyNotify)tcx_plan_unref);
    for (int rank = 0; rank < (int)answer->orders->len; rank++)
        g_ptr_array_add(
            solution->plans,
            tcx_plan_from_order(answer->graph, tcx_answer_order(answer, rank), answer->objective));
    g_task_return_pointer(task, g_steal_pointer(&solution), (GDestroyNotify)tcx_solution_unref);
}

void tcx_solution_find_async(gpointer owner, TcxProblem *problem, GCancellable *cancellable,
                             GAsyncReadyCallback callback)
{
    g_autoptr(GTask) task = g_task_new(owner, cancellable, callback, NULL);

    g_task_set_task_data(task, tcx_problem_ref(problem), (GDestroyNotify)tcx_problem_unref);
    g_task_run_in_thread(task, find);
}

TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
