#include "engine/search/anytime/cuts.h"

#include <math.h>

/* Steps this many bits under the largest have no say in the next cut. */
#define SAY (8 * TCX_BIT)

/* Cuts that add less work than this share count as equally free. */
#define FREE_SHARE 0.01

/* The chance that a sliced index is given back although it is needed. */
#define RELEASE_CHANCE 0.04

static gboolean holds(const TcxPiece *piece, int node, int bit)
{
    return (tcx_piece_set(piece, node)[bit / 64] >> bit % 64 & 1) != 0;
}

static gboolean is_whole(const TcxPiece *piece, int bit)
{
    return (piece->whole[bit / 64] >> bit % 64 & 1) != 0;
}

static void toggle(TcxPiece *piece, int bit)
{
    const TcxBits change = is_whole(piece, bit) ? -piece->bits[bit] : piece->bits[bit];

    piece->whole[bit / 64] ^= (guint64)1 << bit % 64;
    piece->sliced -= change;
    for (int node = 0; node < piece->n_nodes; node++) {
        TcxPieceNode *own = &piece->nodes[node];

        own->size += holds(piece, node, bit) ? change : 0;
        if (node >= piece->n_leaves &&
            (holds(piece, own->children[0], bit) || holds(piece, own->children[1], bit))) {
            own->work += change;
            own->charge = tcx_price_step(&piece->price, own->work, own->size);
        }
    }
}

static gboolean is_needed(const TcxPiece *piece, int bit)
{
    for (int node = piece->n_leaves; node < piece->n_nodes - 1; node++) {
        if (holds(piece, node, bit) &&
            piece->nodes[node].size + piece->bits[bit] > piece->price.cap)
            return TRUE;
    }
    return FALSE;
}

/* Adds `weight` to the share of each index that either node holds. */
static void share_out(const TcxPiece *piece, const int *nodes, double weight, double *shares)
{
    for (int word = 0; word < piece->words; word++) {
        for (guint64 left =
                 (tcx_piece_set(piece, nodes[0])[word] | tcx_piece_set(piece, nodes[1])[word]) &
                 piece->whole[word];
             left; left &= left - 1)
            shares[64 * word + __builtin_ctzll(left)] += weight;
    }
}

/* The index that most of the results above the cap hold, for the work that it repeats; or -1. */
static int choose_cut(const TcxPiece *piece)
{
    g_autofree double *large = g_new0(double, 128 * (gsize)piece->words);
    double *busy = large + 64 * (gsize)piece->words;
    TcxBits most_size = piece->price.cap;
    TcxBits most_work = 0;
    double all_work = 0;
    double most = 0;
    int best = -1;

    for (int node = piece->n_leaves; node < piece->n_nodes - 1; node++) {
        most_size = MAX(most_size, piece->nodes[node].size);
        most_work = MAX(most_work, piece->nodes[node].work);
    }
    for (int node = piece->n_leaves; most_size > piece->price.cap && node < piece->n_nodes - 1;
         node++) {
        const TcxPieceNode *own = &piece->nodes[node];
        const double work =
            own->work > most_work - SAY ? exp2((double)(own->work - most_work) / TCX_BIT) : 0;

        if (own->size > MAX(piece->price.cap, most_size - SAY))
            share_out(piece, (int[]){node, node}, exp2((double)(own->size - most_size) / TCX_BIT),
                      large);
        if (work > 0)
            share_out(piece, own->children, work, busy);
        all_work += work;
    }
    for (int bit = 0; all_work > 0 && bit < piece->n_indices; bit++) {
        const double merit = large[bit] / (1 - busy[bit] / all_work + FREE_SHARE);

        if (merit > most) {
            most = merit;
            best = bit;
        }
    }
    return best;
}

void tcx_cuts_choose(TcxPiece *piece, TcxDice *dice)
{
    for (int bit = 0; bit < piece->n_indices; bit++) {
        if (!is_whole(piece, bit) && tcx_dice_share(dice) < RELEASE_CHANCE)
            toggle(piece, bit);
    }
    for (int bit; (bit = choose_cut(piece)) >= 0;)
        toggle(piece, bit);
    for (int bit = 0; bit < piece->n_indices; bit++) {
        if (!is_whole(piece, bit) && !is_needed(piece, bit))
            toggle(piece, bit);
    }
}

void tcx_cuts_list(const TcxPiece *piece, const TcxProblem *whole, gint64 *chunks)
{
    for (int bit = 0; bit < piece->n_indices; bit++)
        chunks[piece->indices[bit]] =
            is_whole(piece, bit) ? whole->indices[piece->indices[bit]].size : 1;
}
