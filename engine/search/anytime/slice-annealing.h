/* Slicing while annealing. A sliced index counts for nothing in a subtree, and multiplies its
 * charge. Which are sliced is chosen again and again as the subtree cools, so that each suits the
 * other. */
#pragma once

#include "engine/search/anytime/subtree.h"

/* Gives some sliced indices back, and slices others until no result is above the price's cap. */
void tcx_cuts_choose(TcxSubtree *subtree, TcxRng *rng);

/* Sets `chunks`, which is by index, to 1 for those that are sliced and to `whole` for the subtree's
 * others. */
void tcx_cuts_list(const TcxSubtree *subtree, const TcxProblem *whole, gint64 *chunks);
