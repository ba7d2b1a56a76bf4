/* Follows a forced prefix: the first steps of an order, as the user gave them. */
#pragma once

#include "engine/search/plan-builder.h"

/* Narrows `rules`, a bit for each TcxMoves, to those whose moves the given steps are. Fails if none
 * is left. */
gboolean tcx_prefix_check(TcxProblem *problem, TcxPrefix prefix, guint *rules, GError **error);

/* A builder that has made the forced prefix, which must have passed that check for the rule. */
TcxPlanBuilder *tcx_prefix_follow(TcxProblem *problem, TcxPrefix prefix, TcxMoves rule,
                                  TcxObjective objective);

/* A plan of pair moves for `rest`, which is what the builder has left, that keeps as close to
 * `model` as the builder's steps allow. */
TcxPlan *tcx_prefix_project(const TcxPlanBuilder *builder, TcxProblem *rest, const TcxPlan *model);

/* How many of the given steps the plan begins with. */
int tcx_prefix_count_followed(const TcxPlan *plan, TcxPrefix prefix);

gboolean tcx_prefix_is_whole_order(TcxProblem *problem, TcxPrefix prefix);

/* Reads "p,r,q" into an array of ints. */
GArray *tcx_prefix_parse_sums(const TcxProblem *problem, const char *text, GError **error);
