#include "engine/search/exact/labels.h"

static int add_label(TcxLabels *labels, TcxSubsetLabel label, double key)
{
    if (labels->n_labels == labels->capacity) {
        labels->capacity = MAX(2 * labels->capacity, 1024);
        labels->labels = g_renew(TcxSubsetLabel, labels->labels, labels->capacity);
    }
    labels->labels[labels->n_labels] = label;
    tcx_heap_push(&labels->queue, (TcxHeapItem){key, label.tie, labels->n_labels});
    return labels->n_labels++;
}

void tcx_labels_init(TcxLabels *labels, const TcxProblem *problem)
{
    tcx_sets_init(&labels->sets, problem);
    labels->operands = tcx_ids_new();
    labels->segments = g_array_new(FALSE, FALSE, sizeof(TcxSegment));
    labels->joined = g_new(TcxTraversal, problem->n_inputs);
    for (int input = 0; input < problem->n_inputs; input++)
        add_label(labels, (TcxSubsetLabel){.subset = input},
                  labels->objective == TCX_OBJECTIVE_MADDS
                      ? tcx_sets_get(&labels->sets, input)->size
                      : 0);
}

void tcx_labels_clear(TcxLabels *labels)
{
    tcx_sets_clear(&labels->sets);
    tcx_heap_clear(&labels->queue);
    g_free(labels->labels);
    g_free(labels->joined);
    g_array_unref(labels->operands);
    g_array_unref(labels->segments);
}

static TcxTraversal traversal_of(const TcxLabels *labels, const TcxSubsetLabel *label)
{
    return (TcxTraversal){label->n_segments
                              ? &g_array_index(labels->segments, TcxSegment, label->first_segment)
                              : NULL,
                          label->n_segments};
}

/* A bottleneck may be hidden by a later step, and then only the tie-break counts. */
static gboolean is_as_good(const TcxLabels *labels, const TcxSubsetLabel *a,
                           const TcxSubsetLabel *b)
{
    const gboolean cheaper = a->cost < b->cost && !tcx_objective_is_bottleneck(labels->objective);

    return (cheaper || (a->cost <= b->cost && a->tie <= b->tie)) &&
           (!labels->traversals ||
            tcx_traversal_is_within(traversal_of(labels, a), traversal_of(labels, b)));
}

static gboolean is_beaten(const TcxLabels *labels, const TcxSubsetLabel *label, int queued)
{
    int rivals = queued != TCX_NO_LABEL && is_as_good(labels, &labels->labels[queued], label);

    for (int other = tcx_sets_get(&labels->sets, label->subset)->settled;
         other != TCX_NO_LABEL && rivals < labels->n_plans; other = labels->labels[other].earlier)
        rivals += is_as_good(labels, &labels->labels[other], label);
    return rivals >= labels->n_plans;
}

/* Leaves the label's segments at the end of the array, and returns its peak. */
static double add_traversal(TcxLabels *labels, TcxSubsetLabel *label, TcxList operands, double size)
{
    guint capacity = 1;

    for (int i = 0; i < operands.n; i++)
        capacity += labels->labels[operands.at[i]].n_segments;
    g_array_set_size(labels->segments, label->first_segment + capacity);
    for (int i = 0; i < operands.n; i++)
        labels->joined[i] = traversal_of(labels, &labels->labels[operands.at[i]]);

    const TcxTraversal traversal =
        tcx_traversal_join(labels->joined, operands.n, size, 0, NULL,
                           &g_array_index(labels->segments, TcxSegment, label->first_segment));

    label->n_segments = traversal.n;
    return traversal.at[0].hill;
}

void tcx_labels_offer(TcxLabels *labels, const TcxOffer *offer)
{
    const int number = tcx_sets_find(&labels->sets, offer->inputs, offer->bundles);
    TcxSubset *subset = tcx_sets_get(&labels->sets, number);
    const gboolean by_work = labels->objective == TCX_OBJECTIVE_MADDS;
    double key = tcx_labels_least(labels, offer, subset->size);
    TcxSubsetLabel label = {
        .cost = by_work ? offer->cost + offer->work : key,
        .tie = offer->tie + (!by_work      ? offer->work
                             : offer->last ? 0
                                           : subset->size),
        .subset = number,
        .first_operand = (int)labels->operands->len,
        .n_operands = offer->operands.n,
        .first_segment = (int)labels->segments->len,
    };
    const double peak = labels->traversals
                            ? add_traversal(labels, &label, offer->operands, subset->size)
                            : offer->alive + subset->size;

    if (labels->objective == TCX_OBJECTIVE_PEAK)
        label.cost = key = peak;

    const gboolean useful = key <= labels->bound && peak <= labels->peak_limit &&
                            !is_beaten(labels, &label, subset->pending);

    if (labels->traversals)
        g_array_set_size(labels->segments, label.first_segment + (useful ? label.n_segments : 0));
    if (!useful)
        return;

    const int added = add_label(labels, label, key);

    g_array_append_vals(labels->operands, offer->operands.at, offer->operands.n);
    if (subset->pending == TCX_NO_LABEL || label.cost <= labels->labels[subset->pending].cost)
        subset->pending = added;
    if (offer->last && labels->n_plans == 1)
        labels->bound = key;
}

TcxHeapItem tcx_labels_settle(TcxLabels *labels)
{
    while (labels->queue.n > 0) {
        const TcxHeapItem next = tcx_heap_pop(&labels->queue);
        TcxSubsetLabel *label = &labels->labels[next.id];
        TcxSubset *subset = tcx_sets_get(&labels->sets, label->subset);

        if (subset->pending == next.id)
            subset->pending = TCX_NO_LABEL;
        if (!is_beaten(labels, label, TCX_NO_LABEL)) {
            label->earlier = subset->settled;
            subset->settled = next.id;
            return next;
        }
    }
    return (TcxHeapItem){.id = TCX_NO_LABEL};
}

gsize tcx_labels_bytes(const TcxLabels *labels)
{
    return labels->n_labels * (sizeof(TcxSubsetLabel) + sizeof(TcxHeapItem)) +
           labels->sets.n_subsets * labels->sets.stride +
           (labels->sets.n_slots + labels->operands->len) * sizeof(int) +
           labels->segments->len * sizeof(TcxSegment);
}
