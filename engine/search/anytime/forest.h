/* A tree while it is being built from the leaves up: the factors at hand, and their indices. */
#pragma once

#include "engine/search/anytime/tree.h"

/* Where an index has more holders than this, or a factor more indices, they are not all looked at.
 */
#define TCX_MOST_NEIGHBOURS 64

typedef struct {
    const TcxNetwork *network;
    TcxTree *tree;
    GArray **indices; /* by node; NULL unless it is at hand */
    TcxBits *size;    /* by node */
    GArray **holders; /* by index: nodes, some of which may be gone */
    int *degree;      /* by index: the factors at hand that hold it */
    gint64 work;      /* the ints read so far */

    GArray *touched; /* what the last product kept */
    int *times;      /* by index; 0 between calls */
    int *marks;      /* by index */
    int mark;
} TcxForest;

/* Starts from the joins of `begun`, a tree that may have no root yet, or from the leaves if that is
 * NULL. */
TcxForest *tcx_forest_new(const TcxNetwork *network, const TcxTree *begun);
void tcx_forest_free(TcxForest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxForest, tcx_forest_free)

/* The factors at hand that hold the index. Valid until the next join. */
TcxList tcx_forest_holders(TcxForest *forest, int index);

/* The size of the product of some factors, whose indices it leaves in `touched`. */
TcxBits tcx_forest_product(TcxForest *forest, TcxList factors);

/* Over the pairs of the last product's indices that no factor holds together: the product of their
 * bits. */
double tcx_forest_fill(TcxForest *forest);

/* Joins one or more factors, the smallest first, and returns the product. */
int tcx_forest_join(TcxForest *forest, TcxList factors);
