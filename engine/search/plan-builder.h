/* A plan while it is being written, move by move. The builder works out what each move sums. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/search/prefix.h"

typedef struct TcxPlanBuilder TcxPlanBuilder;

TcxPlanBuilder *tcx_plan_builder_new(TcxProblem *problem, TcxMoves rule, TcxObjective objective);
void tcx_plan_builder_free(TcxPlanBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxPlanBuilder, tcx_plan_builder_free)

/* Multiplies operands that are at hand, and sums all that no other holds. Returns the result. */
int tcx_plan_builder_multiply(TcxPlanBuilder *builder, TcxList operands);

/* Makes a step on operands that are at hand, unless it is not a move of the builder's rule. */
gboolean tcx_plan_builder_take(TcxPlanBuilder *builder, const TcxForcedStep *step);

/* Its steps so far. */
const TcxPlan *tcx_plan_builder_plan(const TcxPlanBuilder *builder);

/* The operands at hand that hold the index. */
int tcx_plan_builder_count_holders(const TcxPlanBuilder *builder, int index);

/* Sums an index by the builder's rule, unless it is summed already. */
void tcx_plan_builder_sum(TcxPlanBuilder *builder, int index);

/* Sums, one at a time and the largest first, the indices that only the last result holds. */
void tcx_plan_builder_sum_loose_ends(TcxPlanBuilder *builder);

/* The problem that is left, whose inputs are the operands at hand and whose indices keep their
 * numbers. It has no names and no tensors, so it serves only to search. NULL if the output is made.
 */
TcxProblem *tcx_plan_builder_rest(const TcxPlanBuilder *builder);

/* Appends the steps of a plan for that problem. */
void tcx_plan_builder_append(TcxPlanBuilder *builder, const TcxPlan *rest);

/* Multiplies what is at hand into the output, if that is not made yet. */
TcxPlan *tcx_plan_builder_finish(TcxPlanBuilder *builder);
