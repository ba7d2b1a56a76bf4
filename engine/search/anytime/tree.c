#include "engine/search/anytime/tree.h"

static gsize tree_bytes(int n_leaves)
{
    return sizeof(TcxTree) + sizeof(int[2]) * 2 * n_leaves;
}

TcxTree *tcx_tree_new(int n_leaves)
{
    TcxTree *tree = g_malloc0(tree_bytes(n_leaves));

    tree->n_leaves = tree->n_nodes = n_leaves;
    return tree;
}

TcxTree *tcx_tree_copy(const TcxTree *tree)
{
    return g_memdup2(tree, tree_bytes(tree->n_leaves));
}

int tcx_tree_join(TcxTree *tree, int a, int b)
{
    tree->children[tree->n_nodes][0] = a;
    tree->children[tree->n_nodes][1] = b;
    return tree->n_nodes++;
}

GArray *tcx_tree_descend(const TcxTree *tree, int top, const gboolean *closed)
{
    GArray *nodes = tcx_ids_new();
    g_autofree int *waiting = g_new(int, tree->n_nodes);
    int n_waiting = 0;

    for (waiting[n_waiting++] = top; n_waiting > 0;) {
        const int node = waiting[--n_waiting];

        tcx_ids_add(nodes, node);
        if (node >= tree->n_leaves && (node == top || !closed || !closed[node])) {
            waiting[n_waiting++] = tree->children[node][1];
            waiting[n_waiting++] = tree->children[node][0];
        }
    }
    return nodes;
}

/* The deepest of the `depth` places on the path that is not after `place`. */
static int ancestor_of(const int *path, int depth, int place)
{
    int low = 0;

    while (depth - low > 1) {
        const int middle = (low + depth) / 2;

        if (path[middle] <= place)
            low = middle;
        else
            depth = middle;
    }
    return path[low];
}

/* An index counts once at each leaf that holds it, and once less wherever two holders that follow
 * each other meet. The sum over a subtree then has it once. */
static void count_meetings(const TcxTree *tree, const TcxNetwork *network,
                           TcxTreeMeasures *measures)
{
    const TcxList nodes = tcx_ids_list(measures->nodes);
    g_autofree int *depths = g_new0(int, tree->n_nodes);
    g_autofree int *path = g_new0(int, tree->n_nodes); /* places in `nodes`, from the root down */
    g_autofree int *last_place = g_new0(int, network->n_indices + 1);
    g_autofree int *highest = g_new0(int, network->n_indices + 1);

    for (int place = 0; place < nodes.n; place++) {
        const int node = nodes.at[place];

        path[depths[node]] = place;
        if (node >= tree->n_leaves) {
            depths[tree->children[node][0]] = depths[tree->children[node][1]] = depths[node] + 1;
            continue;
        }
        for (int i = 0; i < network->tensors[node].n; i++) {
            const int index = network->tensors[node].at[i];

            measures->work[node] += network->bits[index];
            if (last_place[index] == 0) {
                highest[index] = place;
            } else {
                const int meeting = ancestor_of(path, depths[node], last_place[index]);

                measures->work[nodes.at[meeting]] -= network->bits[index];
                highest[index] = MIN(highest[index], meeting);
            }
            last_place[index] = place;
        }
    }
    for (int index = 0; index < network->n_indices; index++) {
        const gboolean summed = network->holders[index].n > 0 && !tcx_network_keeps(network, index);

        measures->summer[index] = summed ? nodes.at[highest[index]] : -1;
        if (summed)
            measures->size[measures->summer[index]] -= network->bits[index];
    }
}

void tcx_tree_measure(const TcxTree *tree, const TcxNetwork *network, TcxTreeMeasures *measures)
{
    measures->size = g_new0(TcxBits, tree->n_nodes);
    measures->work = g_new0(TcxBits, tree->n_nodes);
    measures->summer = g_new0(int, network->n_indices + 1);
    measures->nodes = tcx_tree_descend(tree, tcx_tree_root(tree), NULL);
    count_meetings(tree, network, measures);

    for (guint place = measures->nodes->len; place-- > 0;) {
        const int node = g_array_index(measures->nodes, int, place);

        for (int side = 0; node >= tree->n_leaves && side < 2; side++)
            measures->work[node] += measures->size[tree->children[node][side]];
        measures->size[node] += measures->work[node];
    }
}

void tcx_tree_measures_clear(TcxTreeMeasures *measures)
{
    g_clear_pointer(&measures->size, g_free);
    g_clear_pointer(&measures->work, g_free);
    g_clear_pointer(&measures->summer, g_free);
    g_clear_pointer(&measures->nodes, g_array_unref);
}
