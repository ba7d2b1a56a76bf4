/* A plan while it is being written, move by move. The draft works out what each move sums. */
#pragma once

#include "engine/search/plan.h"

typedef struct TcxDraft TcxDraft;

TcxDraft *tcx_draft_new(TcxProblem *problem, TcxMoves rule, TcxObjective objective);
void tcx_draft_free(TcxDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxDraft, tcx_draft_free)

/* Multiplies operands that are at hand, and sums all that no other holds. Returns the result. */
int tcx_draft_multiply(TcxDraft *draft, TcxList operands);

/* Makes a step on operands that are at hand, unless it is not a move of the draft's rule. */
gboolean tcx_draft_take(TcxDraft *draft, const TcxGivenStep *step);

/* Its steps so far. */
const TcxPlan *tcx_draft_plan(const TcxDraft *draft);

/* The operands at hand that hold the index. */
int tcx_draft_count_holders(const TcxDraft *draft, int index);

/* Sums an index by the draft's rule, unless it is summed already. */
void tcx_draft_sum(TcxDraft *draft, int index);

/* Sums, one at a time and the largest first, the indices that only the last result holds. */
void tcx_draft_sum_loose_ends(TcxDraft *draft);

/* The problem that is left, whose inputs are the operands at hand and whose indices keep their
 * numbers. It has no names and no tensors, so it serves only to search. NULL if the output is made.
 */
TcxProblem *tcx_draft_rest(const TcxDraft *draft);

/* Appends the steps of a plan for that problem. */
void tcx_draft_append(TcxDraft *draft, const TcxPlan *rest);

/* Multiplies what is at hand into the output, if that is not made yet. */
TcxPlan *tcx_draft_finish(TcxDraft *draft);
