/* Steering an order by hand: following the steps that a user gave, and writing them down. */
#pragma once

#include "engine/search/draft.h"

/* Narrows `rules`, a bit for each TcxMoves, to those whose moves the given steps are. Fails if none
 * is left. */
gboolean tcx_steer_check(TcxProblem *problem, TcxGiven given, guint *rules, GError **error);

/* A draft that has made the given start, which must have passed that check for the rule. */
TcxDraft *tcx_steer_follow(TcxProblem *problem, TcxGiven given, TcxMoves rule,
                           TcxObjective objective);

/* A plan of pair moves for `rest`, which is what the draft has left, that keeps as close to `model`
 * as the draft's steps allow. */
TcxPlan *tcx_steer_project(const TcxDraft *draft, TcxProblem *rest, const TcxPlan *model);

/* How many of the given steps the plan begins with. */
int tcx_steer_count_followed(const TcxPlan *plan, TcxGiven given);

/* The value of @steps for the plan's first steps, or NULL for none. */
char *tcx_steer_write_plan(const TcxPlan *plan, int n_steps);

/* The same for a path from the graph's start. A partial graph starts part of the way along `plan`.
 */
char *tcx_steer_write_path(const TcxGraph *graph, TcxList moves, const TcxPlan *plan);
