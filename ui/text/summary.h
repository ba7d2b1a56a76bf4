/* What is said of an answer beside its order and cost: how it stands among the others, and what was
 * done to make it fit. Texts are plain, and the caller frees them. */
#pragma once

#include "engine/planner/planner.h"

/* "proven optimal" or "best found". Not to be freed. */
const char *tcx_describe_proof(gboolean exact);

/* By the objective that was asked for. */
char *tcx_describe_best_cost(const TcxPlanResult *answer);

/* The best order's cost, how it stands among all orders, and whether that is proven. */
char *tcx_describe_summary(const TcxPlanResult *answer);

/* "Runs in 12 slices, taking 250 values of i at a time. 1 of the 3 steps is run only once." NULL if
 * it is not sliced. */
char *tcx_describe_slices(const TcxPlan *plan);

/* What the memory limit costs beside the answer's plan with no limit, which must exist. */
char *tcx_describe_unlimited(const TcxPlanResult *answer);

/* What the plan takes beside the answer's cheaper one, which must exist. */
char *tcx_describe_cheaper(const TcxPlanResult *answer);
