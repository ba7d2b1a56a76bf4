#include "engine/search/exact/joins.h"

/* Arrays that double may reserve up to twice this. */
#define MOST_BYTES ((gsize)400 << 20)

/* Work is counted in iterations of the annealing, which take about as long as so many of each. */
#define GLANCES_PER_ITERATION 32.0
#define WORK_BETWEEN_CHECKS 20000

/* Products are worked out in different sequences, which differ this much once they are rounded. */
#define ROUNDING (1 + 1e-13)

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* The settled labels that hold one bundle and whose first holder of it is one input. */
typedef struct {
    guint64 *inputs; /* the words of each */
    int *labels;
    double *keys;
    int n;
    int capacity;
} Shelf;

/* The operands taken so far. */
typedef struct {
    guint64 *inputs;
    guint64 *bundles;
    guint64 *shared; /* held by two or more */
    guint64 *common; /* held by all */
    double work;
    double cost;
    double tie;
    double alive;
} Hand;

struct TcxJoiner {
    TcxLabels *labels;
    TcxMoves rule;
    const TcxBudget *budget;
    double work;
    double next_check;
    gsize bytes;
    gboolean spent;

    /* By bundle, and then by input; made when first needed. A last bundle that all inputs hold
     * stands for the moves that need none in common. */
    Shelf **shelves;
    int pick;
    int *taken;  /* labels */
    Hand *hands; /* by how many are taken */
    guint64 *words;
    guint64 *result;
    guint64 *met; /* the new label's inputs, and those across the bonds picked so far */
};

/* The widths of the sets. They are passed along so that the usual ones become constants. */
typedef struct {
    int inputs;
    int bundles;
} Words;

TcxJoiner *tcx_joiner_new(TcxLabels *labels, TcxMoves rule, const TcxBudget *budget)
{
    const TcxSets *sets = &labels->sets;
    const gsize each = sets->input_words + 3 * (gsize)sets->bundle_words;
    TcxJoiner *joiner = g_new0(TcxJoiner, 1);

    joiner->labels = labels;
    joiner->rule = rule;
    joiner->budget = budget;
    joiner->next_check = WORK_BETWEEN_CHECKS;
    joiner->shelves = g_new0(Shelf *, sets->n_bundles + 1);
    joiner->taken = g_new0(int, sets->n_inputs);
    joiner->hands = g_new0(Hand, sets->n_inputs + 1);
    joiner->words = g_new0(guint64, each * (sets->n_inputs + 1));
    joiner->result = g_new0(guint64, sets->bundle_words);
    joiner->met = g_new0(guint64, sets->input_words);
    for (int n = 0; n <= sets->n_inputs; n++) {
        Hand *hand = &joiner->hands[n];

        hand->inputs = joiner->words + n * each;
        hand->bundles = hand->inputs + sets->input_words;
        hand->shared = hand->bundles + sets->bundle_words;
        hand->common = hand->shared + sets->bundle_words;
    }
    joiner->hands[0].work = 1;
    for (int word = 0; word < sets->bundle_words; word++)
        joiner->words[each - 1 - word] = G_MAXUINT64; /* the empty hand has all in common */
    return joiner;
}

void tcx_joiner_free(TcxJoiner *joiner)
{
    const TcxSets *sets = &joiner->labels->sets;

    for (int bundle = 0; bundle <= sets->n_bundles; bundle++) {
        for (int input = 0; joiner->shelves[bundle] && input < sets->n_inputs; input++) {
            g_free(joiner->shelves[bundle][input].inputs);
            g_free(joiner->shelves[bundle][input].labels);
            g_free(joiner->shelves[bundle][input].keys);
        }
        g_free(joiner->shelves[bundle]);
    }
    g_free(joiner->shelves);
    g_free(joiner->taken);
    g_free(joiner->hands);
    g_free(joiner->words);
    g_free(joiner->result);
    g_free(joiner->met);
    g_free(joiner);
}

static void shelve(TcxJoiner *joiner, int bundle, TcxHeapItem settled)
{
    const TcxSets *sets = &joiner->labels->sets;
    const guint64 *inputs = joiner->hands[1].inputs;

    if (!joiner->shelves[bundle]) {
        joiner->shelves[bundle] = g_new0(Shelf, sets->n_inputs);
        joiner->bytes += sets->n_inputs * sizeof(Shelf);
    }

    Shelf *shelf = &joiner->shelves[bundle][tcx_set_first(tcx_sets_holders(sets, bundle), inputs,
                                                          FALSE, sets->input_words)];

    if (shelf->n == shelf->capacity) {
        shelf->capacity = MAX(2 * shelf->capacity, 32);
        shelf->inputs = g_renew(guint64, shelf->inputs, (gsize)shelf->capacity * sets->input_words);
        shelf->labels = g_renew(int, shelf->labels, shelf->capacity);
        shelf->keys = g_renew(double, shelf->keys, shelf->capacity);
    }
    for (int word = 0; word < sets->input_words; word++)
        shelf->inputs[(gsize)shelf->n * sets->input_words + word] = inputs[word];
    shelf->labels[shelf->n] = settled.id;
    shelf->keys[shelf->n++] = settled.key;
    joiner->bytes += sets->input_words * sizeof(guint64) + sizeof(int) + sizeof(double);
}

static void spend(TcxJoiner *joiner, double work)
{
    joiner->work += work;
    if (joiner->work >= joiner->next_check) {
        joiner->next_check = joiner->work + WORK_BETWEEN_CHECKS;
        joiner->spent |= tcx_budget_is_spent(joiner->budget, joiner->work) ||
                         joiner->bytes + tcx_labels_bytes(joiner->labels) > MOST_BYTES;
    }
}

/* Adds an operand to the `n` that are taken. FALSE if they already cost too much. */
static ALWAYS_INLINE gboolean take(TcxJoiner *joiner, int n, int id, Words words)
{
    const TcxLabels *labels = joiner->labels;
    const TcxSubsetLabel *label = &labels->labels[id];
    const TcxSubset *subset = tcx_sets_get(&labels->sets, label->subset);
    const Hand *before = &joiner->hands[n];
    Hand *hand = &joiner->hands[n + 1];
    double twice = 1;

    for (int word = 0; word < words.bundles; word++)
        twice *= tcx_sets_weigh(&labels->sets, word,
                                before->bundles[word] & subset->words[words.inputs + word]);

    const double work = before->work * (subset->size / twice);
    const double cost = tcx_objective_is_bottleneck(labels->objective)
                            ? MAX(before->cost, label->cost)
                            : before->cost + label->cost;

    if (cost + (labels->objective == TCX_OBJECTIVE_MADDS ? work : 0) > labels->bound * ROUNDING)
        return FALSE;

    hand->work = work;
    hand->cost = cost;
    hand->tie = before->tie + label->tie;
    hand->alive = before->alive + (label->n_operands > 0 ? subset->size : 0);
    for (int word = 0; word < words.inputs; word++)
        hand->inputs[word] = before->inputs[word] | subset->words[word];
    for (int word = 0; word < words.bundles; word++) {
        const guint64 own = subset->words[words.inputs + word];

        hand->shared[word] = before->shared[word] | (before->bundles[word] & own);
        hand->bundles[word] = before->bundles[word] | own;
        hand->common[word] = before->common[word] & own;
    }
    joiner->taken[n] = id;
    return TRUE;
}

/* Offers the product of the `n` that are taken, unless an earlier pick makes the same move. */
static ALWAYS_INLINE void multiply(TcxJoiner *joiner, int n, Words words)
{
    const TcxLabels *labels = joiner->labels;
    const TcxSets *sets = &labels->sets;
    const Hand *hand = &joiner->hands[n];
    double summed = 1;

    for (int word = 0; word < words.bundles; word++) {
        guint64 kept = hand->bundles[word];

        for (guint64 left = (hand->shared[word] & sets->summed[word]) | (kept & sets->loose[word]);
             left; left &= left - 1) {
            const int bundle = 64 * word + __builtin_ctzll(left);

            if (tcx_set_first(sets->holders + (gsize)bundle * words.inputs, hand->inputs, TRUE,
                              words.inputs) >= 0)
                continue;
            if (bundle < joiner->pick && joiner->pick < sets->n_bundles &&
                tcx_set_has(hand->common, bundle))
                return;
            summed *= sets->sizes[bundle];
            kept ^= left & -left;
        }
        joiner->result[word] = kept;
    }

    const TcxOffer offer = {{joiner->taken, n},
                            hand->inputs,
                            joiner->result,
                            hand->work,
                            hand->cost,
                            hand->tie,
                            hand->alive,
                            tcx_set_first(tcx_sets_holders(sets, sets->n_bundles), hand->inputs,
                                          TRUE, words.inputs) < 0};
    const double size = hand->work < G_MAXDOUBLE ? hand->work / summed : 0;

    if (tcx_labels_least(labels, &offer, size) <= labels->bound * ROUNDING &&
        hand->alive + size <= labels->peak_limit * ROUNDING) {
        joiner->work++;
        tcx_labels_offer(joiner->labels, &offer);
    }
}

/* How many on the shelf are cheap enough to join operands that have cost so much. */
static int count_affordable(const TcxLabels *labels, const Shelf *shelf, double cost)
{
    const double most =
        labels->bound * ROUNDING - (tcx_objective_is_bottleneck(labels->objective) ? 0 : cost);
    int low = 0;

    for (int high = shelf->n; low < high;) {
        const int middle = (low + high) / 2;

        if (shelf->keys[middle] <= most)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean picks_bond(const TcxJoiner *joiner)
{
    const TcxSets *sets = &joiner->labels->sets;

    return joiner->pick < sets->n_bundles && tcx_set_has(sets->bonds, joiner->pick);
}

static void try_shelf(TcxJoiner *joiner, int n, int input);

static ALWAYS_INLINE void scan(TcxJoiner *joiner, int n, const Shelf *shelf, Words words)
{
    const guint64 *holders = tcx_sets_holders(&joiner->labels->sets, joiner->pick);
    const guint64 *held = picks_bond(joiner) ? joiner->met : joiner->hands[n].inputs;
    const guint64 *others = shelf->inputs;
    const int count = count_affordable(joiner->labels, shelf, joiner->hands[n].cost);
    int tried = 0;

    for (int first = 0; first < count && !joiner->spent; first += 64) {
        guint64 apart = 0;

        for (int i = MIN(count - first, 64) - 1; i >= 0; i--)
            apart = 2 * apart +
                    !tcx_set_meets(held, others + (gsize)(first + i) * words.inputs, words.inputs);
        for (; apart; apart &= apart - 1, tried++) {
            if (!take(joiner, n, shelf->labels[first + __builtin_ctzll(apart)], words))
                continue;

            const int missing =
                joiner->rule == TCX_MOVES_PAIR
                    ? -1
                    : tcx_set_first(holders, joiner->hands[n + 1].inputs, TRUE, words.inputs);

            if (missing < 0)
                multiply(joiner, n + 1, words);
            else
                try_shelf(joiner, n + 1, missing);
        }
    }
    spend(joiner, 0.5 + tried / 2.0 + count * words.inputs / GLANCES_PER_ITERATION);
}

/* Adds to the `n` that are taken each label whose first holder of the pick is `input`, and goes on
 * until the move is whole. */
static void try_shelf(TcxJoiner *joiner, int n, int input)
{
    const TcxSets *sets = &joiner->labels->sets;
    const Shelf *shelves = joiner->shelves[joiner->pick];

    if (!shelves || shelves[input].n == 0)
        return;
    if (sets->input_words == 1 && sets->bundle_words == 1)
        scan(joiner, n, &shelves[input], (Words){1, 1});
    else if (sets->input_words == 1 && sets->bundle_words == 2)
        scan(joiner, n, &shelves[input], (Words){1, 2});
    else
        scan(joiner, n, &shelves[input], (Words){sets->input_words, sets->bundle_words});
}

/* Takes every factor that holds the pick. */
static void gather(TcxJoiner *joiner, int pick, TcxHeapItem settled, Words words)
{
    const int missing = tcx_set_first(tcx_sets_holders(&joiner->labels->sets, pick),
                                      joiner->hands[1].inputs, TRUE, words.inputs);

    joiner->pick = pick;
    if (missing < 0)
        return;
    try_shelf(joiner, 1, missing);
    shelve(joiner, pick, settled);
    if (picks_bond(joiner))
        joiner->met[missing / 64] |= (guint64)1 << missing % 64;
}

gboolean tcx_joiner_add(TcxJoiner *joiner, TcxHeapItem settled)
{
    const TcxSets *sets = &joiner->labels->sets;
    const Words words = {sets->input_words, sets->bundle_words};
    const Hand *hand = &joiner->hands[1];

    if (!take(joiner, 0, settled.id, words))
        return TRUE;

    joiner->pick = sets->n_bundles;
    if (tcx_set_meets(hand->bundles, sets->loose, words.bundles))
        multiply(joiner, 1, words);

    if (joiner->rule == TCX_MOVES_PAIR) {
        for (int input = 0; input < sets->n_inputs; input++) {
            if (!tcx_set_has(hand->inputs, input))
                try_shelf(joiner, 1, input);
        }
        shelve(joiner, sets->n_bundles, settled);
    } else if (!tcx_set_meets(hand->bundles, sets->summed, words.bundles)) {
        gather(joiner, sets->n_bundles, settled, words);
    } else {
        memcpy(joiner->met, hand->inputs, words.inputs * sizeof(guint64));
        for (int word = 0; word < words.bundles; word++) {
            for (guint64 left = hand->bundles[word] & sets->summed[word]; left; left &= left - 1)
                gather(joiner, 64 * word + __builtin_ctzll(left), settled, words);
        }
    }
    spend(joiner, 4);
    return !joiner->spent;
}
