/* All that the window shows of one solved problem. It is made off the main thread and then never
 * changes. */
#pragma once

#include "ui/figures/graph-layout.h"

typedef struct {
    TcxAnswer *answer;
    TcxGraphLayout *layout;
    GPtrArray *plans; /* of TcxPlan, one for each of the answer's orders */
    char *standing;
    TcxCount n_orders;
} TcxSolution;

TcxSolution *tcx_solution_ref(TcxSolution *solution);
void tcx_solution_unref(TcxSolution *solution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSolution, tcx_solution_unref)

void tcx_solution_find_async(gpointer owner, TcxProblem *problem, GCancellable *cancellable,
                             GAsyncReadyCallback callback);
TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error);
