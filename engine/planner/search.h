/* Applies the defaults, has the best plan found, and adds what else was asked for. */
#pragma once

#include "engine/planner/options.h"
#include "engine/planner/result.h"

/* Finds the best plan. It may narrow the query, and add what it learns to the result. */
typedef TcxPlan *(*TcxFindFunc)(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer,
                                gpointer data, GError **error);

TcxPlanResult *tcx_search_with(TcxProblem *problem, const TcxPlanOptions *search, TcxFindFunc find,
                               gpointer data, GError **error);
