/* The ways to make each subset, and the queue in which they wait. A label is one way. It is settled
 * when it leaves the queue, unless enough others are as good in all that can matter later. */
#pragma once

#include "engine/base/heap.h"
#include "engine/plan/least-peak.h"
#include "engine/search/exact/sets.h"

typedef struct {
    double cost; /* by the objective */
    double tie;  /* by its tie-break */
    int subset;
    int earlier; /* the label of this subset that was settled before it */
    int first_operand;
    int n_operands; /* 0 for an input */
    int first_segment;
    int n_segments;
} TcxSubsetLabel;

typedef struct {
    TcxSets sets;
    TcxObjective objective;
    int n_plans;
    double bound;        /* on the cost of a whole order */
    double peak_limit;   /* infinite for none */
    gboolean traversals; /* without them the limit is on each step's operands and result alone */

    TcxHeap queue; /* by the least that an order with the label can cost */
    TcxSubsetLabel *labels;
    int n_labels;
    int capacity;
    GArray *operands; /* labels */
    GArray *segments; /* of TcxSegment */
    TcxTraversal *joined;
} TcxLabels;

/* The caller has set the fields from `objective` to `traversals`. Queues the inputs. */
void tcx_labels_init(TcxLabels *labels, const TcxProblem *problem);
void tcx_labels_clear(TcxLabels *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxLabels, tcx_labels_clear)

/* A step, with the costs of its operands joined. */
typedef struct {
    TcxList operands;
    const guint64 *inputs;
    const guint64 *bundles; /* of the result */
    double work;
    double cost;
    double tie;
    double alive; /* the operands that are intermediates */
    gboolean last;
} TcxOffer;

/* The least that an order can cost if it has a step of this work and result, whose operands have
 * cost so much. Whatever reads the result touches all of it. */
static inline double tcx_labels_least(const TcxLabels *labels, const TcxOffer *offer, double size)
{
    const double intermediate = offer->last ? 0 : size;

    switch (labels->objective) {
    case TCX_OBJECTIVE_MADDS:
        return offer->cost + offer->work + intermediate;
    case TCX_OBJECTIVE_MEMORY:
        return offer->cost + intermediate;
    case TCX_OBJECTIVE_LARGEST:
        return MAX(offer->cost, intermediate);
    default:
        return MAX(offer->cost, offer->alive + size);
    }
}

/* Queues a label for the step's result, unless it is of no use. Labels and subsets may move. */
void tcx_labels_offer(TcxLabels *labels, const TcxOffer *offer);

/* The next label to be settled, with its key; the id is TCX_NO_LABEL if there is none. */
TcxHeapItem tcx_labels_settle(TcxLabels *labels);

gsize tcx_labels_bytes(const TcxLabels *labels);
