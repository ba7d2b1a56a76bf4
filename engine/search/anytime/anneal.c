#include "engine/search/anytime/anneal.h"

/* Counting bits is most of a rotation's work, and the first x86-64 had no instruction for it. */
#ifdef __x86_64__
#define COUNTS_BITS __attribute__((target_clones("popcnt", "default")))
#else
#define COUNTS_BITS
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* The indices that A and C share, and those of them that nothing else needs. */
typedef struct {
    TcxBits shared;
    TcxBits summed;
} Overlap;

/* The sets around a rotation of (A B) C. */
typedef struct {
    const guint64 *a;
    const guint64 *b;
    const guint64 *c;
    const guint64 *above;
} Sets;

static ALWAYS_INLINE Overlap overlap(const TcxSubtree *subtree, Sets sets, guint64 words)
{
    Overlap found = {0, 0};

    for (; words; words &= words - 1) {
        int word = __builtin_ctzll(words);

        do {
            const guint64 shared = sets.a[word] & sets.c[word] & subtree->whole[word];
            const guint64 summed = shared & ~(sets.b[word] | sets.above[word]);

            found.shared += subtree->uniform ? subtree->uniform * __builtin_popcountll(shared)
                                             : tcx_subtree_weigh(subtree, word, shared);
            found.summed += subtree->uniform ? subtree->uniform * __builtin_popcountll(summed)
                                             : tcx_subtree_weigh(subtree, word, summed);
        } while ((word += 64) < subtree->words);
    }
    return found;
}

/* Writes the set of A C over `made`, and returns the words that it uses. */
static ALWAYS_INLINE guint64 remake(const TcxSubtree *subtree, Sets sets, guint64 words,
                                    guint64 *made)
{
    guint64 in_use = 0;

    for (; words; words &= words - 1) {
        int word = __builtin_ctzll(words);

        do {
            made[word] = (sets.a[word] | sets.c[word]) & (sets.b[word] | sets.above[word]);
            in_use |= (guint64)(made[word] != 0) << word % 64;
        } while ((word += 64) < subtree->words);
    }
    return in_use;
}

static ALWAYS_INLINE void try_rotation(const TcxSubtree *subtree, int node, int side, TcxBits floor,
                                       TcxBits allowance)
{
    const TcxBitsTables *tables = subtree->tables;
    TcxSubtreeNode *lower = &subtree->nodes[node];
    TcxSubtreeNode *upper = &subtree->nodes[lower->parent];
    const int across = upper->children[0] == node;
    const int a = lower->children[!side];
    const int b = lower->children[side];
    const int c = upper->children[across];
    const Sets sets = {tcx_subtree_set(subtree, a), tcx_subtree_set(subtree, b),
                       tcx_subtree_set(subtree, c), tcx_subtree_set(subtree, lower->parent)};
    const Overlap common =
        overlap(subtree, sets, subtree->nodes[a].in_use & subtree->nodes[c].in_use);
    const TcxBits lower_work = subtree->nodes[a].size + subtree->nodes[c].size - common.shared;
    const TcxBits lower_size = lower_work - common.summed;
    const TcxBits upper_work = upper->work + lower->work - lower->size - common.summed;
    const TcxBits lower_charge = tcx_price_step(&subtree->weights, lower_work, lower_size);
    const TcxBits upper_charge = tcx_price_step(&subtree->weights, upper_work, upper->size);
    const TcxBits before = tcx_bits_add(tables, lower->charge, upper->charge);
    const TcxBits after = tcx_bits_add(tables, lower_charge, upper_charge);

    if (tcx_bits_add(tables, after, floor) > tcx_bits_add(tables, before, floor) + allowance)
        return;

    lower->in_use =
        remake(subtree, sets, lower->in_use | subtree->nodes[a].in_use | subtree->nodes[c].in_use,
               tcx_subtree_set(subtree, node));
    lower->children[side] = c;
    upper->children[across] = b;
    subtree->nodes[c].parent = node;
    subtree->nodes[b].parent = lower->parent;
    lower->size = lower_size;
    lower->work = lower_work;
    lower->charge = lower_charge;
    upper->work = upper_work;
    upper->charge = upper_charge;
}

COUNTS_BITS static void sweep(const TcxSubtree *shared, TcxTemperature temperature, int sweeps,
                              TcxRng *rng)
{
    /* Copies, which the compiler can keep in registers while the nodes change. */
    const TcxSubtree subtree = *shared;
    const TcxBits scale = (TcxBits)(temperature.temperature * TCX_BIT);
    TcxRng own = *rng;

    for (int i = 0; i < sweeps; i++) {
        for (int node = subtree.n_leaves; node < subtree.n_nodes - 1; node++) {
            const guint64 roll = tcx_rng_roll(&own);

            try_rotation(&subtree, node, (int)(roll >> 63), temperature.floor,
                         (TcxBits)((guint64)(scale * subtree.tables->luck[roll % TCX_LUCK_TABLE]) /
                                   TCX_BIT));
        }
    }
    *rng = own;
}

void tcx_anneal(TcxSubtree *subtree, TcxTemperature temperature, int sweeps, TcxRng *rng)
{
    sweep(subtree, temperature, sweeps, rng);
}
