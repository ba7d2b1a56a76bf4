/* Dynamic programming over a state graph: the best order, and the ones after it. */
#pragma once

#include "engine/search/graph/graph.h"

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

/* For each state, the least or the greatest cost of reaching it, or the least of going on to the
 * goal. Moves whose peak is above a limit, which may be NULL, are not used. Free with g_free(). */
TcxCount *tcx_graph_least_to_reach(const TcxGraph *graph, TcxObjective objective,
                                   const TcxCount *peak_limit);
TcxCount *tcx_graph_most_to_reach(const TcxGraph *graph, TcxObjective objective);
TcxCount *tcx_graph_least_to_finish(const TcxGraph *graph, TcxObjective objective,
                                    const TcxCount *peak_limit);

/* FALSE of such a cost where there is no way. */
static inline gboolean tcx_cost_is_reached(TcxCount count)
{
    return count.scale >= 0;
}

/* The moves from the start to a state: those of `begun` while they can lead there, and then the
 * cheapest. */
GArray *tcx_graph_way_to(const TcxGraph *graph, TcxObjective objective, int goal, TcxList begun);

/* These two count every order, off order or not. */
TcxCount tcx_graph_count_orders(const TcxGraph *graph);
TcxCount tcx_graph_worst_cost(const TcxGraph *graph, TcxObjective objective);
