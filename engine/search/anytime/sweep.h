/* A tree that takes in one factor at a time, from one side of the network to the other. Greedy
 * orders grow islands, which on a large lattice meet along far longer borders than a sweep has. */
#pragma once

#include "engine/search/anytime/tree.h"

/* Finishes `begun`, which may be NULL, with the narrowest of a few sweeps that the random generator
 * chooses. NULL if they are all too wide to be of use. */
TcxTree *tcx_sweep_tree(const TcxNetwork *network, const TcxTree *begun, TcxRng *rng);
