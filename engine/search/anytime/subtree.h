/* A connected part of a tree, as a small problem of its own whose factors are sets of bits. The
 * subtrees that hang from it are its leaves. */
#pragma once

#include "engine/search/anytime/tree.h"

/* What a step is charged: its work or its result, and dearly for a result above the cap. */
typedef struct {
    gboolean by_size;
    TcxBits cap;      /* -TCX_NO_BITS for none */
    TcxBits discount; /* on a step that sums nothing */
} TcxCostWeights;

/* A result twice the cap costs as much as 2^this times the work. */
#define TCX_PRICE_PENALTY 2

static inline TcxBits tcx_price_step(const TcxCostWeights *weights, TcxBits work, TcxBits size)
{
    return (weights->by_size ? size : work) - (work == size ? weights->discount : 0) +
           TCX_PRICE_PENALTY * MAX(size - weights->cap, 0);
}

typedef struct {
    int children[2];
    int parent;
    TcxBits size;
    TcxBits work;
    TcxBits charge;
    guint64 in_use; /* bit b says whether any word b, b + 64, ... of its set is not 0 */
} TcxSubtreeNode;

/* Its nodes are numbered as a tree's are. */
typedef struct {
    int n_leaves;
    int n_nodes;
    TcxSubtreeNode *nodes;
    int *origins; /* by node: the tree's */
    TcxCostWeights weights;
    const TcxBitsTables *tables;

    int n_indices;
    int *indices; /* by bit: the network's */
    int words;
    guint64 *sets;   /* by node: its indices */
    TcxBits *bits;   /* by bit */
    TcxBits uniform; /* the size of every index, or 0 if they differ */
    guint64 *whole;  /* the indices that are not sliced */
    TcxBits sliced;  /* the size of the rest */
} TcxSubtree;

/* The nodes that tcx_tree_descend() lists. */
TcxSubtree *tcx_subtree_cut(const TcxTree *tree, const TcxNetwork *network, int top,
                            const gboolean *closed, TcxCostWeights weights);
void tcx_subtree_free(TcxSubtree *subtree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSubtree, tcx_subtree_free)

/* Gives the tree that it was cut from the subtree's present shape. */
void tcx_subtree_paste(const TcxSubtree *subtree, TcxTree *tree);

/* Of all its steps, in all its slices. */
TcxBits tcx_subtree_charge(const TcxSubtree *subtree);

static inline guint64 *tcx_subtree_set(const TcxSubtree *subtree, int node)
{
    return subtree->sets + (gsize)node * subtree->words;
}

/* The size of the indices in one word of a set. */
static inline TcxBits tcx_subtree_weigh(const TcxSubtree *subtree, int word, guint64 set)
{
    TcxBits size = 0;

    for (; set; set &= set - 1)
        size += subtree->bits[64 * word + __builtin_ctzll(set)];
    return size;
}
