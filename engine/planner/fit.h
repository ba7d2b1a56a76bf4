/* Finds the best plan among those whose whole run fits in memory. It shrinks the workspace first,
 * then changes the order, and then slices. */
#pragma once

#include "engine/lower/executable.h"
#include "engine/planner/options.h"
#include "engine/planner/result.h"

/* The bytes that a run of the problem is held to: its memory limit, or most of `available` if that
 * is less. */
gint64 tcx_fit_limit(const TcxProblem *problem, guint64 available);

/* Searches as `search` says, within that limit. If nothing fits, fails with TCX_ERROR_CANNOT_RUN
 * and says how much would do. */
TcxPlanResult *tcx_fit_search(TcxProblem *problem, const TcxPlanOptions *search, GError **error);

/* What to run after TCX_ERROR_RETRY: the same order on copies of external buffers, or else in the
 * next wider type, and sliced if only that fits. A type that a GPU lacks runs on the processor. */
TcxExecutable *tcx_fit_retry(const TcxExecutable *executable, GError **error);
