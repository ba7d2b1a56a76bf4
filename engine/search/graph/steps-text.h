/* Writes the start of an order as the value of @steps. */
#pragma once

#include "engine/search/graph/order.h"

/* The value of @steps for the plan's first steps, or NULL for none. */
char *tcx_prefix_write_plan(const TcxPlan *plan, int n_steps);

/* The same for a path from the graph's start. A partial graph starts part of the way along `plan`.
 */
char *tcx_prefix_write_path(const TcxGraph *graph, TcxList moves, const TcxPlan *plan);
