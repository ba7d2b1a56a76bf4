/* Searches for an order and its slices together. The best order of the whole problem is seldom the
 * best of a slice, so the two are chosen in turn. */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/query.h"
#include "engine/search/slicing/slicer.h"

/* The sliced plan of least work that was found, starting from the orders in `starts`; NULL if none
 * fits. The query's objective and peak limit are not
 * read. */
TcxPlan *tcx_search_slices(const TcxQuery *query, const GPtrArray *starts, gboolean first_is_exact,
                           TcxSliceLimit capacity, TcxBudget budget);
