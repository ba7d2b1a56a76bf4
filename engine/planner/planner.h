/* The search that the commands and the window make, for any objective.
 *
 * A step's time depends on the layouts that the steps around it choose, so it is no cost of a move.
 * A search for time therefore lowers the orders that are cheapest by the model, and takes the one
 * that is predicted to be quickest. */
#pragma once

#include "engine/planner/fit.h"

/* As tcx_search_to_fit(). For time it calibrates the back end if need be; the answer's graph and
 * front are then of multiply-adds, and its plans have their seconds. */
TcxPlanResult *tcx_search_for(TcxProblem *problem, const TcxPlanOptions *search,
                              const TcxConfig *config, guint64 available, GError **error);
