#include "engine/search/anytime/piece.h"

#include <math.h>

#define OUTSIDE (-1)

/* The tree's nodes in the piece's numbering. Inner nodes come after their children. */
static void number_nodes(TcxPiece *piece, const TcxTree *tree, TcxList listed,
                         const gboolean *closed, int *numbers)
{
    int next_leaf = 0;
    int next_inner = piece->n_leaves;

    for (int place = listed.n - 1; place >= 0; place--) {
        const int node = listed.at[place];
        const gboolean inner = node >= tree->n_leaves && (place == 0 || !closed || !closed[node]);
        const int number = numbers[node] = inner ? next_inner++ : next_leaf++;

        piece->origins[number] = node;
        for (int side = 0; inner && side < 2; side++) {
            piece->nodes[number].children[side] = numbers[tree->children[node][side]];
            piece->nodes[numbers[tree->children[node][side]]].parent = number;
        }
    }
}

/* By tensor: the piece's leaf that it is under, or OUTSIDE. */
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

/* The indices that join different leaves or lead out of the piece, neighbours side by side. */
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
static void fill_ends(TcxPiece *piece, const TcxNetwork *network, const int *owners,
                      TcxList indices)
{
    const int root = piece->n_nodes - 1;

    piece->n_indices = indices.n;
    piece->indices = (int *)tcx_list_copy(indices).at;
    piece->words = indices.n / 64 + 1;
    piece->whole = memset(g_new(guint64, piece->words), 0xff, piece->words * sizeof(guint64));
    piece->sets = g_new0(guint64, (gsize)piece->n_nodes * piece->words);
    piece->bits = g_new0(TcxBits, 64 * (gsize)piece->words);
    for (int bit = 0; bit < indices.n; bit++) {
        const TcxList holders = network->holders[indices.at[bit]];
        const guint64 mask = (guint64)1 << bit % 64;

        piece->bits[bit] = network->bits[indices.at[bit]];
        piece->uniform = bit == 0 || piece->uniform == piece->bits[bit] ? piece->bits[bit] : 0;
        if (tcx_network_keeps(network, indices.at[bit]))
            tcx_piece_set(piece, root)[bit / 64] |= mask;
        for (int k = 0; k < holders.n; k++) {
            const int owner = owners[holders.at[k]];

            tcx_piece_set(piece, owner == OUTSIDE ? root : owner)[bit / 64] |= mask;
        }
    }
}

/* On the way up a node gets all that is under it, and on the way down keeps what is wanted. */
static void fill_inner(TcxPiece *piece)
{
    for (int node = piece->n_leaves; node < piece->n_nodes - 1; node++) {
        for (int word = 0; word < piece->words; word++)
            tcx_piece_set(piece, node)[word] =
                tcx_piece_set(piece, piece->nodes[node].children[0])[word] |
                tcx_piece_set(piece, piece->nodes[node].children[1])[word];
    }
    for (int node = piece->n_nodes - 1; node >= 0; node--) {
        TcxPieceNode *own = &piece->nodes[node];

        for (int word = 0; word < piece->words; word++) {
            const guint64 kept = tcx_piece_set(piece, node)[word];

            own->in_use |= (guint64)(kept != 0) << word % 64;
            own->size += tcx_piece_weigh(piece, word, kept);
            if (node >= piece->n_leaves) {
                guint64 *a = &tcx_piece_set(piece, own->children[0])[word];
                guint64 *b = &tcx_piece_set(piece, own->children[1])[word];
                const guint64 touched = kept | (*a & *b);

                *a &= touched;
                *b &= touched;
                own->work += tcx_piece_weigh(piece, word, touched);
            }
        }
        own->charge = tcx_price_step(&piece->price, own->work, own->size);
    }
}

TcxPiece *tcx_piece_cut(const TcxTree *tree, const TcxNetwork *network, int top,
                        const gboolean *closed, TcxPrice price)
{
    TcxPiece *piece = g_new0(TcxPiece, 1);
    g_autoptr(GArray) listed = tcx_tree_descend(tree, top, closed);
    g_autoptr(GArray) tensors = tcx_ids_new();
    g_autofree int *owners = g_new(int, tree->n_nodes);

    piece->n_nodes = (int)listed->len;
    piece->n_leaves = piece->n_nodes / 2 + 1;
    piece->nodes = g_new0(TcxPieceNode, piece->n_nodes);
    piece->origins = g_new0(int, piece->n_nodes);
    piece->price = price;
    piece->tables = tcx_bits_tables();

    memset(owners, OUTSIDE, tree->n_nodes * sizeof(int));
    number_nodes(piece, tree, tcx_ids_list(listed), closed, owners);
    find_owners(tree, top, piece->n_leaves, owners, tensors);

    g_autoptr(GArray) indices = find_indices(network, owners, tcx_ids_list(tensors));

    fill_ends(piece, network, owners, tcx_ids_list(indices));
    fill_inner(piece);
    return piece;
}

void tcx_piece_free(TcxPiece *piece)
{
    g_free(piece->nodes);
    g_free(piece->origins);
    g_free(piece->sets);
    g_free(piece->bits);
    g_free(piece->indices);
    g_free(piece->whole);
    g_free(piece);
}

void tcx_piece_paste(const TcxPiece *piece, TcxTree *tree)
{
    for (int node = piece->n_leaves; node < piece->n_nodes; node++) {
        for (int side = 0; side < 2; side++)
            tree->children[piece->origins[node]][side] =
                piece->origins[piece->nodes[node].children[side]];
    }
}

TcxBits tcx_piece_charge(const TcxPiece *piece)
{
    TcxBits most = TCX_NO_BITS;
    double sum = 0;

    for (int node = piece->n_leaves; node < piece->n_nodes; node++)
        most = MAX(most, piece->nodes[node].charge);
    for (int node = piece->n_leaves; node < piece->n_nodes; node++) {
        if (piece->nodes[node].charge > most - 24 * TCX_BIT)
            sum += exp2((double)(piece->nodes[node].charge - most) / TCX_BIT);
    }
    return most + tcx_bits_of(sum) + piece->sliced;
}
