/* The orders of a race: the best few that fit, each contraction tree once. */
#pragma once

#include "engine/planner/fit.h"

typedef struct {
    TcxPlan *plan;
    int rank;     /* from 1; 0 for the user's own order if it is not among the best */
    gboolean own; /* the user gave it in full */
} TcxRankedOrder;

typedef struct {
    GArray *orders;      /* of TcxRankedOrder, the best first; never empty */
    TcxPlanResult *best; /* by the cost model */
    int n_ranked;        /* of those; it may be fewer than were asked for */
    gboolean exact;      /* it is proven that no order was passed over */
    gboolean limited;    /* orders may have been left out for want of memory */
    gboolean begun;      /* all keep to a start that the user gave */
} TcxTopOrders;

/* The `most` best by the search's objective, under any of its moves. A given start holds for all of
 * them, but an order that is given in full joins them. If only slices fit, there is just the best.
 * Fails as tcx_search_to_fit() does. */
TcxTopOrders *tcx_top_orders_new(TcxProblem *problem, const TcxPlanOptions *search, int most,
                                 const TcxConfig *config, guint64 available, GError **error);
void tcx_top_orders_free(TcxTopOrders *top_orders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxTopOrders, tcx_top_orders_free)

/* Whether the start that was given is a whole order. */
gboolean tcx_top_orders_is_given_whole(TcxProblem *problem, TcxPrefix prefix);

static inline const TcxRankedOrder *tcx_top_orders_ranked_order(const TcxTopOrders *top_orders,
                                                                guint place)
{
    return &g_array_index(top_orders->orders, TcxRankedOrder, place);
}
