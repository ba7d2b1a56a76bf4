/* Solves a problem on another thread. */
#pragma once

#include "engine/planner/solution.h"

/* `search` gives the budget, the start and who hears of progress. What it points to must last as
 * long as `owner` does, except that the start is kept. Unless `earlier` is NULL, its answer is
 * used, and only the problem's steps are followed. */
void tcx_solution_find_async(gpointer owner, TcxProblem *problem, const TcxPlanOptions *search,
                             TcxSolution *earlier, GAsyncReadyCallback callback);
TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error);
