/* Makes a plan. These are only for the code that has just created it, before anything else sees it.
 */
#pragma once

#include "engine/plan/plan.h"

TcxPlan *tcx_plan_new(TcxProblem *problem, TcxMoves moves, TcxObjective objective);

/* Makes a plan with no steps yet a sliced one. */
void tcx_plan_set_slices(TcxPlan *plan, const TcxSlice *slices, int n_slices);

/* Appends a valid step, and works out its result and cost. The last step makes the output. */
void tcx_plan_add_step(TcxPlan *plan, TcxList operands, TcxList summed, gboolean last);

/* Puts the steps of a finished plan in this sequence, which must keep each after its operands. */
void tcx_plan_reorder(TcxPlan *plan, TcxList sequence);

/* For a finished plan: gives each step its level, sorts them by it and counts their repeats. */
void tcx_plan_set_levels(TcxPlan *plan, const int *levels);
