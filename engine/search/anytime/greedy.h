/* Trees that take no search, for the annealing to start from. */
#pragma once

#include "engine/search/anytime/tree.h"

/* The joins that make nothing larger than the larger operand, as a tree that may have no root. */
TcxTree *tcx_simplify(const TcxNetwork *network);

/* Which index to sum next. */
typedef enum {
    TCX_GREED_SHRINK, /* the one whose product frees the most elements */
    TCX_GREED_FILL,   /* the one that brings the fewest indices together for the first time */
    TCX_GREED_SMALL,  /* the one whose product is smallest */
    TCX_N_GREEDS,
} TcxGreed;

/* Finishes `begun`, which may be NULL. The dice break ties. */
TcxTree *tcx_greedy_tree(const TcxNetwork *network, const TcxTree *begun, TcxGreed greed,
                         TcxDice *dice);
