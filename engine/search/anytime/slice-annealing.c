#include "engine/search/anytime/slice-annealing.h"

#include <math.h>

/* Steps this many bits under the largest have no say in the next cut. */
#define SAY (8 * TCX_BIT)

/* Cuts that add less work than this share count as equally free. */
#define FREE_SHARE 0.01

/* The chance that a sliced index is given back although it is needed. */
#define RELEASE_CHANCE 0.04

static gboolean holds(const TcxSubtree *subtree, int node, int bit)
{
    return (tcx_subtree_set(subtree, node)[bit / 64] >> bit % 64 & 1) != 0;
}

static gboolean is_whole(const TcxSubtree *subtree, int bit)
{
    return (subtree->whole[bit / 64] >> bit % 64 & 1) != 0;
}

static void toggle(TcxSubtree *subtree, int bit)
{
    const TcxBits change = is_whole(subtree, bit) ? -subtree->bits[bit] : subtree->bits[bit];

    subtree->whole[bit / 64] ^= (guint64)1 << bit % 64;
    subtree->sliced -= change;
    for (int node = 0; node < subtree->n_nodes; node++) {
        TcxSubtreeNode *own = &subtree->nodes[node];

        own->size += holds(subtree, node, bit) ? change : 0;
        if (node >= subtree->n_leaves &&
            (holds(subtree, own->children[0], bit) || holds(subtree, own->children[1], bit))) {
            own->work += change;
            own->charge = tcx_price_step(&subtree->weights, own->work, own->size);
        }
    }
}

static gboolean is_needed(const TcxSubtree *subtree, int bit)
{
    for (int node = subtree->n_leaves; node < subtree->n_nodes - 1; node++) {
        if (holds(subtree, node, bit) &&
            subtree->nodes[node].size + subtree->bits[bit] > subtree->weights.cap)
            return TRUE;
    }
    return FALSE;
}

/* Adds `weight` to the share of each index that either node holds. */
static void share_out(const TcxSubtree *subtree, const int *nodes, double weight, double *shares)
{
    for (int word = 0; word < subtree->words; word++) {
        for (guint64 left = (tcx_subtree_set(subtree, nodes[0])[word] |
                             tcx_subtree_set(subtree, nodes[1])[word]) &
                            subtree->whole[word];
             left; left &= left - 1)
            shares[64 * word + __builtin_ctzll(left)] += weight;
    }
}

/* The index that most of the results above the cap hold, for the work that it repeats; or -1. */
static int choose_cut(const TcxSubtree *subtree)
{
    g_autofree double *large = g_new0(double, 128 * (gsize)subtree->words);
    double *busy = large + 64 * (gsize)subtree->words;
    TcxBits most_size = subtree->weights.cap;
    TcxBits most_work = 0;
    double all_work = 0;
    double most = 0;
    int best = -1;

    for (int node = subtree->n_leaves; node < subtree->n_nodes - 1; node++) {
        most_size = MAX(most_size, subtree->nodes[node].size);
        most_work = MAX(most_work, subtree->nodes[node].work);
    }
    for (int node = subtree->n_leaves;
         most_size > subtree->weights.cap && node < subtree->n_nodes - 1; node++) {
        const TcxSubtreeNode *own = &subtree->nodes[node];
        const double work =
            own->work > most_work - SAY ? exp2((double)(own->work - most_work) / TCX_BIT) : 0;

        if (own->size > MAX(subtree->weights.cap, most_size - SAY))
            share_out(subtree, (int[]){node, node}, exp2((double)(own->size - most_size) / TCX_BIT),
                      large);
        if (work > 0)
            share_out(subtree, own->children, work, busy);
        all_work += work;
    }
    for (int bit = 0; all_work > 0 && bit < subtree->n_indices; bit++) {
        const double merit = large[bit] / (1 - busy[bit] / all_work + FREE_SHARE);

        if (merit > most) {
            most = merit;
            best = bit;
        }
    }
    return best;
}

void tcx_cuts_choose(TcxSubtree *subtree, TcxRng *rng)
{
    for (int bit = 0; bit < subtree->n_indices; bit++) {
        if (!is_whole(subtree, bit) && tcx_rng_share(rng) < RELEASE_CHANCE)
            toggle(subtree, bit);
    }
    for (int bit; (bit = choose_cut(subtree)) >= 0;)
        toggle(subtree, bit);
    for (int bit = 0; bit < subtree->n_indices; bit++) {
        if (!is_whole(subtree, bit) && !is_needed(subtree, bit))
            toggle(subtree, bit);
    }
}

void tcx_cuts_list(const TcxSubtree *subtree, const TcxProblem *whole, gint64 *chunks)
{
    for (int bit = 0; bit < subtree->n_indices; bit++)
        chunks[subtree->indices[bit]] =
            is_whole(subtree, bit) ? whole->indices[subtree->indices[bit]].size : 1;
}
