/* A problem as the anytime search sees it. An index that only one input holds and that is summed
 * counts for nothing here: whoever turns a tree into steps decides when to sum it. */
#pragma once

#include "engine/base/list.h"
#include "engine/problem/problem.h"
#include "engine/search/anytime/bits.h"

typedef struct {
    const TcxProblem *problem; /* must outlive the network */
    int n_tensors;             /* the problem's inputs */
    int n_indices;
    TcxList *tensors;  /* the indices of each */
    TcxList *holders;  /* by index: the tensors that hold it */
    TcxBits *bits;     /* by index: its size */
    gint64 n_legs;     /* the length of all of either kind of list */
    gboolean has_hubs; /* some summed index joins more than two tensors */
    int *storage;
} TcxNetwork;

TcxNetwork *tcx_network_new(const TcxProblem *problem);
void tcx_network_free(TcxNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxNetwork, tcx_network_free)

static inline gboolean tcx_network_keeps(const TcxNetwork *network, int index)
{
    return index < network->problem->n_output;
}
