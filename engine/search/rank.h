/* Dynamic programming over a state graph: the best order, and the ones after it. */
#pragma once

#include "engine/search/graph.h"

/* A path from start to goal. */
typedef struct {
    TcxList moves;
    TcxCost cost;
} TcxOrder;

/* The `most` best orders, or all if there are fewer, best first: by the objective, then its
 * tie-break, then the same way every time. Moves that are off order are not used, nor those whose
 * peak is above `peak_limit`, which may be NULL. The array owns its TcxOrder. */
GArray *tcx_graph_rank(const TcxGraph *graph, TcxObjective objective, const TcxCount *peak_limit,
                       int most);

/* For each state, the least cost of reaching it by any moves. Free with g_free(). */
TcxCount *tcx_graph_least_to_reach(const TcxGraph *graph, TcxObjective objective);

/* These two count every order, off order or not. */
TcxCount tcx_graph_count_orders(const TcxGraph *graph);
TcxCount tcx_graph_worst_cost(const TcxGraph *graph, TcxObjective objective);
