/* Between a plan and its path through a state graph. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/search/graph/rank.h"

TcxPlan *tcx_plan_from_order(const TcxGraph *graph, const TcxOrder *order, TcxObjective objective);
/* The plan's path through a graph of its problem and rule. The caller frees the moves, of which
 * there are none if the graph lacks the path. In a partial graph they go as far as it does. */
TcxOrder tcx_plan_to_order(const TcxPlan *plan, const TcxGraph *graph);
