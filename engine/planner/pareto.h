/* The trade-off between peak memory and work. */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/query.h"

/* A plan for each point that no other order beats on both, by rising peak. Unless `proven` is set,
 * they are only the best found. The query's objective and peak limit are not read. */
GPtrArray *tcx_pareto_front(const TcxQuery *query, TcxBudget budget, gboolean *proven);
