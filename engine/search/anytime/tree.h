/* A way to multiply a network's tensors two at a time. The tensors are the leaves, numbered from 0;
 * the inner nodes follow in no set order, except that the root is the last. */
#pragma once

#include "engine/search/anytime/network.h"

typedef struct {
    int n_leaves;
    int n_nodes;
    int children[][2]; /* by node; unused for a leaf */
} TcxTree;

/* Leaves alone, to be joined until there is a root. Free trees with g_free(). */
TcxTree *tcx_tree_new(int n_leaves);
TcxTree *tcx_tree_copy(const TcxTree *tree);

/* The new node. */
int tcx_tree_join(TcxTree *tree, int a, int b);

static inline int tcx_tree_root(const TcxTree *tree)
{
    return 2 * tree->n_leaves - 2;
}

/* `top` and the nodes under it, each before its children and those of a subtree together. It does
 * not go under a node that `closed` marks, unless that is `top`; `closed` may be NULL. */
GArray *tcx_tree_descend(const TcxTree *tree, int top, const gboolean *closed);

typedef struct {
    TcxBits *size; /* by node */
    TcxBits *work; /* by node: the indices that its step touches */
    int *summer;   /* by index: the node that sums it, or -1 */
    GArray *nodes; /* as tcx_tree_descend() lists them */
} TcxTreeMeasures;

/* Takes time in step with the network, however large the intermediates are. */
void tcx_tree_measure(const TcxTree *tree, const TcxNetwork *network, TcxTreeMeasures *measures);
void tcx_tree_measures_clear(TcxTreeMeasures *measures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxTreeMeasures, tcx_tree_measures_clear)
