/* Exact search over sets of inputs, for index and pair moves. What a factor costs does not depend
 * on the rest of the state, so the best ways to make each set are found once, the cheapest first,
 * and only while they can still be part of an order within a known bound. */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/query.h"

/* Whether the search can take the problem. It needs sizes above 0, and costs that a double holds.
 */
gboolean tcx_subsets_apply(const TcxProblem *problem, TcxMoves rule, const TcxCost *bound);

/* The best plans, best first, among those that cost no more than `bound` by the objective; `bound`
 * may be NULL. Orders that differ only in the sequence of their steps count once. The query's
 * `rules`, `order` and `start` are not read.
 *
 * Returns NULL if the budget or the memory ran out. Then no order costs less than `reached`. */
GPtrArray *tcx_subsets_search(const TcxQuery *query, TcxMoves rule, const TcxCost *bound,
                              const TcxBudget *budget, double *reached);
