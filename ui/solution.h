/* All that the window shows of one solved problem. It is made off the main thread and then never
 * changes. */
#pragma once

#include "ui/figures/graph-layout.h"

typedef struct {
    TcxAnswer *answer;
    TcxGraphLayout *layout; /* NULL if the answer has no graph */
    TcxCount *bytes;        /* for each of the answer's plans: what a run on OpenMP needs */
    char *standing;
    TcxCount n_orders; /* 0 if they were not counted */
} TcxSolution;

TcxSolution *tcx_solution_ref(TcxSolution *solution);
void tcx_solution_unref(TcxSolution *solution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSolution, tcx_solution_unref)

/* `search` gives the effort, the start and who hears of progress. What it points to must last as
 * long as `owner` does, except that the start is kept. */
void tcx_solution_find_async(gpointer owner, TcxProblem *problem, const TcxSearch *search,
                             GAsyncReadyCallback callback);
TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error);
