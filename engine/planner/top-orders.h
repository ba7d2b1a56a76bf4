/* Lists the best few contraction trees that fit, by the search's objective or by predicted time. */
#pragma once

#include "engine/lower/rates.h"
#include "engine/planner/options.h"
#include "engine/planner/result.h"

/* The result's own plan is the best by the cost model. With `rates`, the list is ranked by time. */
TcxPlanResult *tcx_find_top_orders(TcxProblem *problem, const TcxPlanOptions *search,
                                   const TcxRates *rates, GError **error);
