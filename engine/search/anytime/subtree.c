#include "engine/search/anytime/subtree.h"

#include <math.h>

#define OUTSIDE (-1)

/* The tree's nodes in the subtree's numbering. Inner nodes come after their children. */
static void number_nodes(TcxSubtree *subtree, const TcxTree *tree, TcxList listed,
                         const gboolean *closed, int *numbers)
{
    int next_leaf = 0;
    int next_inner = subtree->n_leaves;

    for (int place = listed.n - 1; place >= 0; place--) {
        const int node = listed.at[place];
        const gboolean inner = node >= tree->n_leaves && (place == 0 || !closed || !closed[node]);
        const int number = numbers[node] = inner ? next_inner++ : next_leaf++;

        subtree->origins[number] = node;
        for (int side = 0; inner && side < 2; side++) {
            subtree->nodes[number].children[side] = numbers[tree->children[node][side]];
            subtree->nodes[numbers[tree->children[node][side]]].parent = number;
        }
    }
}

/* By tensor: the subtree's leaf that it is under, or OUTSIDE. */
static void find_owners(const TcxTree *tree, int top, int n_leaves, int *owners, GArray *tensors)
{
    g_autoptr(GArray) under = tcx_tree_descend(tree, top, NULL);

    for (guint place = 0; place < under->len; place++) {
        const int node = g_array_index(under, int, place);

        if (node < tree->n_leaves)
            tcx_ids_add(tensors, node);
        else if (owners[node] < n_leaves)
            owners[tree->children[node][0]] = owners[tree->children[node][1]] = owners[node];
    }
}

/* The indices that join different leaves or lead out of the subtree, neighbours side by side. */
static GArray *find_indices(const TcxNetwork *network, const int *owners, TcxList tensors)
{
    GArray *found = tcx_ids_new();
    g_autofree gboolean *seen = g_new0(gboolean, network->n_indices + 1);

    for (int t = 0; t < tensors.n; t++) {
        const TcxList indices = network->tensors[tensors.at[t]];

        for (int i = 0; i < indices.n; i++) {
            const TcxList holders = network->holders[indices.at[i]];
            gboolean open = tcx_network_keeps(network, indices.at[i]);

            if (seen[indices.at[i]] || network->bits[indices.at[i]] == 0)
                continue;
            seen[indices.at[i]] = TRUE;
            for (int k = 0; !open && k < holders.n; k++)
                open = owners[holders.at[k]] != owners[tensors.at[t]];
            if (open)
                tcx_ids_add(found, indices.at[i]);
        }
    }
    return found;
}

/* Gives the leaves their indices, and the root those that lead out. */
static void fill_ends(TcxSubtree *subtree, const TcxNetwork *network, const int *owners,
                      TcxList indices)
{
    const int root = subtree->n_nodes - 1;

    subtree->n_indices = indices.n;
    subtree->indices = (int *)tcx_list_copy(indices).at;
    subtree->words = indices.n / 64 + 1;
    subtree->whole = memset(g_new(guint64, subtree->words), 0xff, subtree->words * sizeof(guint64));
    subtree->sets = g_new0(guint64, (gsize)subtree->n_nodes * subtree->words);
    subtree->bits = g_new0(TcxBits, 64 * (gsize)subtree->words);
    for (int bit = 0; bit < indices.n; bit++) {
        const TcxList holders = network->holders[indices.at[bit]];
        const guint64 mask = (guint64)1 << bit % 64;

        subtree->bits[bit] = network->bits[indices.at[bit]];
        subtree->uniform =
            bit == 0 || subtree->uniform == subtree->bits[bit] ? subtree->bits[bit] : 0;
        if (tcx_network_keeps(network, indices.at[bit]))
            tcx_subtree_set(subtree, root)[bit / 64] |= mask;
        for (int k = 0; k < holders.n; k++) {
            const int owner = owners[holders.at[k]];

            tcx_subtree_set(subtree, owner == OUTSIDE ? root : owner)[bit / 64] |= mask;
        }
    }
}

/* On the way up a node gets all that is under it, and on the way down keeps what is wanted. */
static void fill_inner(TcxSubtree *subtree)
{
    for (int node = subtree->n_leaves; node < subtree->n_nodes - 1; node++) {
        for (int word = 0; word < subtree->words; word++)
            tcx_subtree_set(subtree, node)[word] =
                tcx_subtree_set(subtree, subtree->nodes[node].children[0])[word] |
                tcx_subtree_set(subtree, subtree->nodes[node].children[1])[word];
    }
    for (int node = subtree->n_nodes - 1; node >= 0; node--) {
        TcxSubtreeNode *own = &subtree->nodes[node];

        for (int word = 0; word < subtree->words; word++) {
            const guint64 kept = tcx_subtree_set(subtree, node)[word];

            own->in_use |= (guint64)(kept != 0) << word % 64;
            own->size += tcx_subtree_weigh(subtree, word, kept);
            if (node >= subtree->n_leaves) {
                guint64 *a = &tcx_subtree_set(subtree, own->children[0])[word];
                guint64 *b = &tcx_subtree_set(subtree, own->children[1])[word];
                const guint64 touched = kept | (*a & *b);

                *a &= touched;
                *b &= touched;
                own->work += tcx_subtree_weigh(subtree, word, touched);
            }
        }
        own->charge = tcx_price_step(&subtree->weights, own->work, own->size);
    }
}

TcxSubtree *tcx_subtree_cut(const TcxTree *tree, const TcxNetwork *network, int top,
                            const gboolean *closed, TcxCostWeights weights)
{
    TcxSubtree *subtree = g_new0(TcxSubtree, 1);
    g_autoptr(GArray) listed = tcx_tree_descend(tree, top, closed);
    g_autoptr(GArray) tensors = tcx_ids_new();
    g_autofree int *owners = g_new(int, tree->n_nodes);

    subtree->n_nodes = (int)listed->len;
    subtree->n_leaves = subtree->n_nodes / 2 + 1;
    subtree->nodes = g_new0(TcxSubtreeNode, subtree->n_nodes);
    subtree->origins = g_new0(int, subtree->n_nodes);
    subtree->weights = weights;
    subtree->tables = tcx_bits_tables();

    memset(owners, OUTSIDE, tree->n_nodes * sizeof(int));
    number_nodes(subtree, tree, tcx_ids_list(listed), closed, owners);
    find_owners(tree, top, subtree->n_leaves, owners, tensors);

    g_autoptr(GArray) indices = find_indices(network, owners, tcx_ids_list(tensors));

    fill_ends(subtree, network, owners, tcx_ids_list(indices));
    fill_inner(subtree);
    return subtree;
}

void tcx_subtree_free(TcxSubtree *subtree)
{
    g_free(subtree->nodes);
    g_free(subtree->origins);
    g_free(subtree->sets);
    g_free(subtree->bits);
    g_free(subtree->indices);
    g_free(subtree->whole);
    g_free(subtree);
}

void tcx_subtree_paste(const TcxSubtree *subtree, TcxTree *tree)
{
    for (int node = subtree->n_leaves; node < subtree->n_nodes; node++) {
        for (int side = 0; side < 2; side++)
            tree->children[subtree->origins[node]][side] =
                subtree->origins[subtree->nodes[node].children[side]];
    }
}

TcxBits tcx_subtree_charge(const TcxSubtree *subtree)
{
    TcxBits most = TCX_NO_BITS;
    double sum = 0;

    for (int node = subtree->n_leaves; node < subtree->n_nodes; node++)
        most = MAX(most, subtree->nodes[node].charge);
    for (int node = subtree->n_leaves; node < subtree->n_nodes; node++) {
        if (subtree->nodes[node].charge > most - 24 * TCX_BIT)
            sum += exp2((double)(subtree->nodes[node].charge - most) / TCX_BIT);
    }
    return most + tcx_bits_of(sum) + subtree->sliced;
}
