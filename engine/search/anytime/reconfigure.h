/* Replaces small parts of a subtree with the best there are. */
#pragma once

#include "engine/search/anytime/subtree.h"

/* Under each step that is charged more than `floor`, solves the few dearest steps again exactly.
 * Returns the work done, in iterations of the annealing. */
double tcx_reconfigure(TcxSubtree *subtree, TcxBits floor);
