/* Searches for an order and its slices together. The best order of the whole problem is seldom the
 * best of a slice, so the two are chosen in turn. */
#pragma once

#include "engine/search/effort.h"
#include "engine/search/question.h"
#include "engine/search/slicer.h"

/* The sliced plan of least work that was found, starting from the orders in `starts`; NULL if none
 * fits. The question's objective and peak limit are not
 * read. */
TcxPlan *tcx_search_slices(const TcxQuestion *question, const GPtrArray *starts, TcxRoom room,
                           TcxEffort effort);
