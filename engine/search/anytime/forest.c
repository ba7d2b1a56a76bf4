#include "engine/search/anytime/forest.h"

#include "engine/base/heap.h"

static void add_factor(TcxForest *forest, int node, TcxList indices)
{
    forest->indices[node] = g_array_append_vals(tcx_ids_new(), indices.at, indices.n);
    for (int i = 0; i < indices.n; i++) {
        GArray *holders = forest->holders[indices.at[i]];

        if ((int)holders->len > 2 * ++forest->degree[indices.at[i]])
            tcx_forest_holders(forest, indices.at[i]);
        tcx_ids_add(holders, node);
        forest->size[node] += forest->network->bits[indices.at[i]];
    }
}

static int join_two(TcxForest *forest, const int *pair)
{
    const int node = tcx_tree_join(forest->tree, pair[0], pair[1]);

    tcx_forest_product(forest, (TcxList){pair, 2});
    for (int side = 0; side < 2; side++) {
        const TcxList indices = tcx_ids_list(forest->indices[pair[side]]);

        for (int i = 0; i < indices.n; i++)
            forest->degree[indices.at[i]]--;
        g_clear_pointer(&forest->indices[pair[side]], g_array_unref);
    }
    add_factor(forest, node, tcx_ids_list(forest->touched));
    return node;
}

TcxForest *tcx_forest_new(const TcxNetwork *network, const TcxTree *begun)
{
    TcxForest *forest = g_new0(TcxForest, 1);

    forest->network = network;
    forest->tree = tcx_tree_new(network->n_tensors);
    forest->indices = g_new0(GArray *, 2 * (gsize)network->n_tensors);
    forest->size = g_new0(TcxBits, 2 * (gsize)network->n_tensors);
    forest->holders = g_new0(GArray *, network->n_indices + 1);
    forest->degree = g_new0(int, network->n_indices + 1);
    forest->times = g_new0(int, network->n_indices + 1);
    forest->marks = g_new0(int, network->n_indices + 1);
    forest->touched = tcx_ids_new();
    for (int index = 0; index < network->n_indices; index++)
        forest->holders[index] = tcx_ids_new();
    for (int tensor = 0; tensor < network->n_tensors; tensor++)
        add_factor(forest, tensor, network->tensors[tensor]);
    for (int node = network->n_tensors; begun && node < begun->n_nodes; node++)
        join_two(forest, begun->children[node]);
    return forest;
}

void tcx_forest_free(TcxForest *forest)
{
    for (int node = 0; node < 2 * forest->network->n_tensors; node++)
        g_clear_pointer(&forest->indices[node], g_array_unref);
    for (int index = 0; index < forest->network->n_indices; index++)
        g_array_unref(forest->holders[index]);
    g_array_unref(forest->touched);
    g_free(forest->tree);
    g_free(forest->indices);
    g_free(forest->size);
    g_free(forest->holders);
    g_free(forest->degree);
    g_free(forest->times);
    g_free(forest->marks);
    g_free(forest);
}

TcxList tcx_forest_holders(TcxForest *forest, int index)
{
    GArray *holders = forest->holders[index];
    guint kept = 0;

    forest->work += holders->len;
    for (guint i = 0; i < holders->len; i++) {
        if (forest->indices[g_array_index(holders, int, i)])
            g_array_index(holders, int, kept++) = g_array_index(holders, int, i);
    }
    return tcx_ids_list(kept < holders->len ? g_array_set_size(holders, kept) : holders);
}

TcxBits tcx_forest_product(TcxForest *forest, TcxList factors)
{
    TcxBits size = 0;
    guint legs = 0;
    int n_touched = 0;
    int n_kept = 0;

    for (int i = 0; i < factors.n; i++)
        legs += forest->indices[factors.at[i]]->len;
    forest->work += legs;

    int *touched = (gpointer)g_array_set_size(forest->touched, legs)->data;

    for (int i = 0; i < factors.n; i++) {
        const TcxList indices = tcx_ids_list(forest->indices[factors.at[i]]);

        for (int k = 0; k < indices.n; k++) {
            if (forest->times[indices.at[k]]++ == 0)
                touched[n_touched++] = indices.at[k];
        }
    }
    for (int k = 0; k < n_touched; k++) {
        const int index = touched[k];

        if (forest->times[index] < forest->degree[index] ||
            tcx_network_keeps(forest->network, index)) {
            touched[n_kept++] = index;
            size += forest->network->bits[index];
        }
        forest->times[index] = 0;
    }
    g_array_set_size(forest->touched, n_kept);
    return size;
}

int tcx_forest_join(TcxForest *forest, TcxList factors)
{
    if (factors.n == 2)
        return join_two(forest, (int[]){factors.at[0], factors.at[1]});

    g_auto(TcxHeap) queue = {0};

    for (int i = 0; i < factors.n; i++)
        tcx_heap_push(&queue, (TcxHeapItem){(double)forest->size[factors.at[i]], 0, factors.at[i]});
    while (queue.n > 1) {
        const int smallest = tcx_heap_pop(&queue).id;
        const int node = join_two(forest, (int[]){smallest, tcx_heap_pop(&queue).id});

        tcx_heap_push(&queue, (TcxHeapItem){(double)forest->size[node], 0, node});
    }
    return tcx_heap_pop(&queue).id;
}

/* The size of those of `around` that no factor holds together with `index`. */
static TcxBits find_strangers(TcxForest *forest, TcxList around, int index)
{
    const gboolean few =
        around.n <= TCX_MOST_NEIGHBOURS && forest->degree[index] <= TCX_MOST_NEIGHBOURS;
    const TcxList holders = few ? tcx_forest_holders(forest, index) : (TcxList){NULL, 0};
    TcxBits size = 0;

    forest->marks[index] = ++forest->mark;
    for (int k = 0; k < holders.n; k++) {
        const TcxList held = tcx_ids_list(forest->indices[holders.at[k]]);

        for (int i = 0; i < held.n; i++)
            forest->marks[held.at[i]] = forest->mark;
        forest->work += held.n / 4;
    }
    for (int i = 0; i < MIN(around.n, TCX_MOST_NEIGHBOURS); i++) {
        if (forest->marks[around.at[i]] != forest->mark)
            size += forest->network->bits[around.at[i]];
    }
    forest->work += MIN(around.n, TCX_MOST_NEIGHBOURS) / 4;
    return size;
}

double tcx_forest_fill(TcxForest *forest)
{
    const TcxList around = tcx_ids_list(forest->touched);
    double fill = 0;

    for (int i = 0; i < around.n; i++)
        fill += (double)find_strangers(forest, around, around.at[i]) *
                (double)forest->network->bits[around.at[i]];
    return fill;
}
