#include "engine/search/anytime/greedy.h"

#include "engine/base/heap.h"
#include "engine/search/anytime/forest.h"

#include <math.h>

/* These keep the time in step with the network. Past them, choices follow scores that are out of
 * date. */
#define WORK_PER_LEG 1000
#define MOST_WORK 30000000

/* Indices that all meet each other end up in one step of any order, so a product of a few such
 * loses little. */
#define MOST_CLIQUE 4

static gboolean has_work_left(const TcxForest *forest)
{
    return forest->work < MIN(WORK_PER_LEG * (forest->network->n_legs + 1000), MOST_WORK);
}

/* The neighbour that absorbs `node` into the smallest product, or -1. */
static int find_absorber(TcxForest *forest, int node, gboolean cliques)
{
    const TcxList indices = tcx_ids_list(forest->indices[node]);
    TcxBits least = G_MAXINT64;
    int best = -1;

    for (int i = 0; i < MIN(indices.n, TCX_MOST_NEIGHBOURS); i++) {
        if (forest->degree[indices.at[i]] > TCX_MOST_NEIGHBOURS)
            continue;

        const TcxList holders = tcx_forest_holders(forest, indices.at[i]);

        for (int k = 0; k < holders.n; k++) {
            const int other = holders.at[k];

            if (other == node || forest->size[other] < forest->size[node])
                continue;

            const TcxBits size = tcx_forest_product(forest, (TcxList){(int[]){node, other}, 2});

            if (size < least &&
                (size <= forest->size[other] || (cliques && forest->touched->len <= MOST_CLIQUE &&
                                                 tcx_forest_fill(forest) == 0))) {
                least = size;
                best = other;
            }
        }
    }
    return best;
}

/* Smallest first. Says whether it joined any. */
static gboolean absorb_all(TcxForest *forest, gboolean cliques)
{
    const int before = forest->tree->n_nodes;
    g_auto(TcxHeap) queue = {0};

    for (int node = 0; node < before; node++) {
        if (forest->indices[node])
            tcx_heap_push(&queue, (TcxHeapItem){(double)forest->size[node], 0, node});
    }
    while (queue.n > 0 && has_work_left(forest)) {
        const int node = tcx_heap_pop(&queue).id;
        const int other = forest->indices[node] ? find_absorber(forest, node, cliques) : -1;

        if (other >= 0) {
            const int made = tcx_forest_join(forest, (TcxList){(int[]){node, other}, 2});

            tcx_heap_push(&queue, (TcxHeapItem){(double)forest->size[made], 0, made});
        }
    }
    forest->work += before;
    return forest->tree->n_nodes > before;
}

TcxTree *tcx_simplify(const TcxNetwork *network)
{
    g_autoptr(TcxForest) forest = tcx_forest_new(network, NULL);

    for (gboolean joined = TRUE; joined;)
        joined = absorb_all(forest, FALSE) || absorb_all(forest, TRUE);
    return g_steal_pointer(&forest->tree);
}

typedef struct {
    TcxForest *forest;
    TcxGreedyRule heuristic;
    TcxRng *rng;
    TcxHeap queue;
    double *scores; /* by index */
} Chooser;

static double elements(TcxBits size)
{
    return exp2(MIN((double)size / TCX_BIT, 900));
}

static double score(Chooser *chooser, int index)
{
    TcxForest *forest = chooser->forest;
    const TcxList holders = tcx_forest_holders(forest, index);
    const TcxBits size = tcx_forest_product(forest, holders);

    if (chooser->heuristic != TCX_GREEDY_SHRINK)
        return chooser->heuristic == TCX_GREEDY_FILL ? tcx_forest_fill(forest) : (double)size;

    double growth = elements(size);

    for (int i = 0; i < holders.n; i++)
        growth -= elements(forest->size[holders.at[i]]);
    return growth;
}

static gboolean is_unsummed(const TcxForest *forest, int index)
{
    return forest->degree[index] > 0 && !tcx_network_keeps(forest->network, index);
}

static void enqueue(Chooser *chooser, int index, double value)
{
    chooser->scores[index] = value;
    tcx_heap_push(&chooser->queue, (TcxHeapItem){value, tcx_rng_share(chooser->rng), index});
}

static void sum_next(Chooser *chooser)
{
    TcxForest *forest = chooser->forest;
    const TcxHeapItem next = tcx_heap_pop(&chooser->queue);

    if (!is_unsummed(forest, next.id) || next.key != chooser->scores[next.id])
        return;

    const double now = has_work_left(forest) ? score(chooser, next.id) : next.key;

    if (now > next.key) {
        enqueue(chooser, next.id, now);
        return;
    }

    const int made = tcx_forest_join(forest, tcx_forest_holders(forest, next.id));
    const TcxList around = tcx_ids_list(forest->indices[made]);

    for (int i = 0; around.n <= 2 * TCX_MOST_NEIGHBOURS && i < around.n; i++) {
        if (is_unsummed(forest, around.at[i]) && has_work_left(forest) &&
            forest->degree[around.at[i]] <= TCX_MOST_NEIGHBOURS)
            enqueue(chooser, around.at[i], score(chooser, around.at[i]));
    }
}

TcxTree *tcx_greedy_tree(const TcxNetwork *network, const TcxTree *begun, TcxGreedyRule heuristic,
                         TcxRng *rng)
{
    g_autoptr(TcxForest) forest = tcx_forest_new(network, begun);
    g_autofree double *scores = g_new0(double, network->n_indices + 1);
    g_autoptr(GArray) rest = tcx_ids_new();
    Chooser chooser = {forest, heuristic, rng, .scores = scores};

    for (int index = 0; index < network->n_indices; index++) {
        if (is_unsummed(forest, index))
            enqueue(&chooser, index, has_work_left(forest) ? score(&chooser, index) : INFINITY);
    }
    while (chooser.queue.n > 0)
        sum_next(&chooser);
    tcx_heap_clear(&chooser.queue);

    for (int node = 0; node < forest->tree->n_nodes; node++) {
        if (forest->indices[node])
            tcx_ids_add(rest, node);
    }
    tcx_forest_join(forest, tcx_ids_list(rest));
    return g_steal_pointer(&forest->tree);
}
