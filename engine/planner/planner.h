/* The one way to plan a problem, for the commands, the window and the library. */
#pragma once

#include "engine/lower/rates.h"
#include "engine/planner/options.h"
#include "engine/planner/result.h"

/* Whether the objective is time, so that the plan depends on the machine's rates. */
static inline gboolean tcx_planner_needs_rates(const TcxProblem *problem,
                                               const TcxPlanOptions *options)
{
    return problem->settings.objective == TCX_OBJECTIVE_TIME && options->config &&
           !options->objective && options->strategy == TCX_STRATEGY_ORDER;
}

/* It measures nothing and starts no process. `rates` may be NULL where they are not needed. If
 * nothing fits, it fails with TCX_ERROR_CANNOT_RUN and says how much memory would be enough. */
TcxPlanResult *tcx_plan_problem(TcxProblem *problem, const TcxPlanOptions *options,
                                const TcxRates *rates, GError **error);
