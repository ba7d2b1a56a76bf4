#include "engine/search/anytime/sweep.h"

#include "engine/base/heap.h"

/* A sweep goes from one outlying tensor towards another. Each two of so many are tried. */
#define ENDS 5

/* Every step of a sweep lists its whole front. With a wider one the plan takes gigabytes. */
#define WIDEST_BITS 400

/* By tensor: the indices to cross on the way from `from`, or more than any if there is no way.
 * Returns the furthest that can be reached. */
static int find_distances(const TcxNetwork *network, int from, int *distances)
{
    g_autofree int *queue = g_new0(int, network->n_tensors);
    g_autofree gboolean *crossed = g_new0(gboolean, network->n_indices + 1);
    int n_queued = 0;

    for (int tensor = 0; tensor < network->n_tensors; tensor++)
        distances[tensor] = tensor == from ? 0 : network->n_tensors;
    queue[n_queued++] = from;
    for (int next = 0; next < n_queued; next++) {
        const TcxList indices = network->tensors[queue[next]];

        for (int i = 0; i < indices.n; i++) {
            const TcxList holders = network->holders[indices.at[i]];

            for (int k = 0; !crossed[indices.at[i]] && k < holders.n; k++) {
                if (distances[holders.at[k]] == network->n_tensors) {
                    distances[holders.at[k]] = distances[queue[next]] + 1;
                    queue[n_queued++] = holders.at[k];
                }
            }
            crossed[indices.at[i]] = TRUE;
        }
    }
    return queue[n_queued - 1];
}

/* The factors that are as much nearer to one end than to the other make up a front. */
static TcxTree *sweep(const TcxTree *begun, const int *from, const int *to)
{
    TcxTree *tree = tcx_tree_copy(begun);
    g_autofree gboolean *taken = g_new0(gboolean, begun->n_nodes);
    g_autofree int *places = g_new0(int, begun->n_nodes); /* by node: a tensor under it */
    g_auto(TcxHeap) queue = {0};

    for (int node = 0; node < begun->n_nodes; node++) {
        places[node] = node < begun->n_leaves ? node : places[begun->children[node][1]];
        for (int side = 0; node >= begun->n_leaves && side < 2; side++)
            taken[begun->children[node][side]] = TRUE;
    }
    for (int node = 0; node < begun->n_nodes; node++) {
        if (!taken[node])
            tcx_heap_push(&queue, (TcxHeapItem){from[places[node]] - to[places[node]],
                                                from[places[node]], node});
    }
    for (int node = tcx_heap_pop(&queue).id; queue.n > 0;)
        node = tcx_tree_join(tree, node, tcx_heap_pop(&queue).id);
    return tree;
}

static TcxBits widest_step(const TcxTree *tree, const TcxNetwork *network)
{
    g_auto(TcxTreeMeasures) measures = {0};
    TcxBits widest = 0;

    tcx_tree_measure(tree, network, &measures);
    for (int node = tree->n_leaves; node < tree->n_nodes; node++)
        widest = MAX(widest, measures.work[node]);
    return widest;
}

TcxTree *tcx_sweep_tree(const TcxNetwork *network, const TcxTree *begun, TcxRng *rng)
{
    const gsize n = network->n_tensors;
    g_autofree TcxTree *leaves = tcx_tree_new(network->n_tensors);
    g_autofree int *distances = g_new0(int, n *ENDS);
    TcxBits least = (TcxBits)WIDEST_BITS * TCX_BIT;
    TcxTree *best = NULL;

    for (int end = 0; end < ENDS; end++) {
        int *own = distances + end * n;

        find_distances(network, find_distances(network, (int)(tcx_rng_roll(rng) % n), own), own);
        for (int other = 0; other < end; other++) {
            g_autofree TcxTree *tree = sweep(begun ? begun : leaves, own, distances + other * n);
            const TcxBits widest = widest_step(tree, network);

            if (widest < least) {
                least = widest;
                g_free(best);
                best = g_steal_pointer(&tree);
            }
        }
    }
    return best;
}
