/* Trees that take no search, for the annealing to start from. */
#pragma once

#include "engine/search/anytime/tree.h"

/* The joins that make nothing larger than the larger operand, as a tree that may have no root. */
TcxTree *tcx_simplify(const TcxNetwork *network);

/* Which index to sum next. */
typedef enum {
    TCX_GREEDY_SHRINK, /* the one whose product frees the most elements */
    TCX_GREEDY_FILL,   /* the one that brings the fewest indices together for the first time */
    TCX_GREEDY_SMALL,  /* the one whose product is smallest */
    TCX_N_GREEDY_RULES,
} TcxGreedyRule;

/* Finishes `begun`, which may be NULL. The random generator breaks ties. */
TcxTree *tcx_greedy_tree(const TcxNetwork *network, const TcxTree *begun, TcxGreedyRule heuristic,
                         TcxRng *rng);
