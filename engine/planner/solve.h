/* Answers a query with the best means that the budget allows: the state graph where that is
 * tiny, else an exact search bounded by a quick first plan, else the anytime search. */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/query.h"

typedef struct {
    gboolean own_rule;  /* nothing better exists under the move rule of the plans */
    gboolean all_rules; /* nor under any other; for a plan over the limit, none is within it */
} TcxProof;

/* The best plans, by tcx_query_compare(). If none is within the peak limit, the array has the
 * nearest that was met, or is empty.
 *
 * Fails with TCX_ERROR_STOPPED, or if no order can follow the sequence of sums. */
GPtrArray *tcx_solve(const TcxQuery *query, TcxBudget budget, TcxProof *proof, GError **error);

/* Whether the rule is always solved from its whole graph, so that every order is ranked. */
gboolean tcx_solve_is_tiny(const TcxProblem *problem, TcxMoves rule);

/* The first of those if it is within the limit, else NULL. */
TcxPlan *tcx_solve_best(const TcxQuery *query, TcxBudget budget, TcxProof *proof);
