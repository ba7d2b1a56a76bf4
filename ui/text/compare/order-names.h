/* Short names that tell the orders of a race apart. */
#pragma once

#include "engine/planner/planner.h"

/* By ranked order: its sums, as "j → k"; if another has the same, its tree, as "(X·B)·C"; and if
 * that is too long or no help, its tag. */
GStrv tcx_order_names(const TcxTopOrders *top_orders);

/* "#2", or "Your order" for one that has no rank. */
char *tcx_order_tag(const TcxRankedOrder *ranked_order);
