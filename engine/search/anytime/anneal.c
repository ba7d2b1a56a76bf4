#include "engine/search/anytime/anneal.h"

/* Counting bits is most of a turn's work, and the first x86-64 had no instruction for it. */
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

/* The sets around a turn of (A B) C. */
typedef struct {
    const guint64 *a;
    const guint64 *b;
    const guint64 *c;
    const guint64 *above;
} Sets;

static ALWAYS_INLINE Overlap overlap(const TcxPiece *piece, Sets sets, guint64 words)
{
    Overlap found = {0, 0};

    for (; words; words &= words - 1) {
        int word = __builtin_ctzll(words);

        do {
            const guint64 shared = sets.a[word] & sets.c[word] & piece->whole[word];
            const guint64 summed = shared & ~(sets.b[word] | sets.above[word]);

            found.shared += piece->uniform ? piece->uniform * __builtin_popcountll(shared)
                                           : tcx_piece_weigh(piece, word, shared);
            found.summed += piece->uniform ? piece->uniform * __builtin_popcountll(summed)
                                           : tcx_piece_weigh(piece, word, summed);
        } while ((word += 64) < piece->words);
    }
    return found;
}

/* Writes the set of A C over `made`, and returns the words that it uses. */
static ALWAYS_INLINE guint64 remake(const TcxPiece *piece, Sets sets, guint64 words, guint64 *made)
{
    guint64 in_use = 0;

    for (; words; words &= words - 1) {
        int word = __builtin_ctzll(words);

        do {
            made[word] = (sets.a[word] | sets.c[word]) & (sets.b[word] | sets.above[word]);
            in_use |= (guint64)(made[word] != 0) << word % 64;
        } while ((word += 64) < piece->words);
    }
    return in_use;
}

static ALWAYS_INLINE void try_turn(const TcxPiece *piece, int node, int side, TcxBits floor,
                                   TcxBits allowance)
{
    const TcxBitsTables *tables = piece->tables;
    TcxPieceNode *lower = &piece->nodes[node];
    TcxPieceNode *upper = &piece->nodes[lower->parent];
    const int across = upper->children[0] == node;
    const int a = lower->children[!side];
    const int b = lower->children[side];
    const int c = upper->children[across];
    const Sets sets = {tcx_piece_set(piece, a), tcx_piece_set(piece, b), tcx_piece_set(piece, c),
                       tcx_piece_set(piece, lower->parent)};
    const Overlap common = overlap(piece, sets, piece->nodes[a].in_use & piece->nodes[c].in_use);
    const TcxBits lower_work = piece->nodes[a].size + piece->nodes[c].size - common.shared;
    const TcxBits lower_size = lower_work - common.summed;
    const TcxBits upper_work = upper->work + lower->work - lower->size - common.summed;
    const TcxBits lower_charge = tcx_price_step(&piece->price, lower_work, lower_size);
    const TcxBits upper_charge = tcx_price_step(&piece->price, upper_work, upper->size);
    const TcxBits before = tcx_bits_add(tables, lower->charge, upper->charge);
    const TcxBits after = tcx_bits_add(tables, lower_charge, upper_charge);

    if (tcx_bits_add(tables, after, floor) > tcx_bits_add(tables, before, floor) + allowance)
        return;

    lower->in_use =
        remake(piece, sets, lower->in_use | piece->nodes[a].in_use | piece->nodes[c].in_use,
               tcx_piece_set(piece, node));
    lower->children[side] = c;
    upper->children[across] = b;
    piece->nodes[c].parent = node;
    piece->nodes[b].parent = lower->parent;
    lower->size = lower_size;
    lower->work = lower_work;
    lower->charge = lower_charge;
    upper->work = upper_work;
    upper->charge = upper_charge;
}

COUNTS_BITS static void sweep(const TcxPiece *shared, TcxHeat heat, int sweeps, TcxDice *dice)
{
    /* Copies, which the compiler can keep in registers while the nodes change. */
    const TcxPiece piece = *shared;
    const TcxBits temperature = (TcxBits)(heat.temperature * TCX_BIT);
    TcxDice own = *dice;

    for (int i = 0; i < sweeps; i++) {
        for (int node = piece.n_leaves; node < piece.n_nodes - 1; node++) {
            const guint64 roll = tcx_dice_roll(&own);

            try_turn(&piece, node, (int)(roll >> 63), heat.floor,
                     (TcxBits)((guint64)(temperature * piece.tables->luck[roll % TCX_LUCK_TABLE]) /
                               TCX_BIT));
        }
    }
    *dice = own;
}

void tcx_anneal(TcxPiece *piece, TcxHeat heat, int sweeps, TcxDice *dice)
{
    sweep(piece, heat, sweeps, dice);
}
