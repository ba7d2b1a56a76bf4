#include "engine/search/anytime/attempt.h"

#include "engine/search/anytime/anneal.h"
#include "engine/search/anytime/cuts.h"
#include "engine/search/anytime/polish.h"

#include <math.h>

/* A piece's sets take about this many bits at most, unless that leaves it very few leaves. */
#define PIECE_BITS (1 << 27)
#define LEAST_PIECE_LEAVES 256

/* Hardly a turn for the worse passes below this. */
#define COLD 0.07

/* The finish looks at steps as shares of the whole: its floor is this far under the total. */
#define FINISH_SHARE 0.1
#define FINISH_DEPTH (4 * TCX_BIT)
#define FINISH_WARM 0.01
#define FINISH_COLD 0.001
#define POLISH_DEPTH (14 * TCX_BIT)

/* A cooling has at most so many temperatures, and looks at the clock after so many turns. */
#define LEVELS 100
#define SLICING_LEVELS 400
#define LEAST_SWEEPS 4
#define TURNS_BETWEEN_CHECKS 100000

typedef struct {
    double warm;
    double cold;
    gboolean finishes;
    double turns;
    gboolean slices;
} Cooling;

static gboolean is_over(const TcxAttempt *attempt)
{
    return tcx_effort_is_spent(attempt->effort, -INFINITY);
}

static gboolean keep_if_better(const TcxPiece *piece, TcxTree *tree, TcxBits *least)
{
    const TcxBits charge = tcx_piece_charge(piece);

    if (charge >= *least)
        return FALSE;
    *least = charge;
    tcx_piece_paste(piece, tree);
    return TRUE;
}

/* The tree gets the best shape that any level ends on. A hot start does not count the first shape,
 * or the attempt would so often give back what it was given. */
static void cool(const TcxAttempt *attempt, TcxPiece *piece, Cooling cooling, TcxTree *tree,
                 TcxDice *dice)
{
    const double sweeps = cooling.turns / piece->n_leaves;
    const int levels =
        (int)CLAMP(sweeps / LEAST_SWEEPS, 2, cooling.slices ? SLICING_LEVELS : LEVELS);
    const int batch = TURNS_BETWEEN_CHECKS / piece->n_leaves + 1;
    TcxBits least = cooling.finishes ? tcx_piece_charge(piece) : G_MAXINT64;

    if (cooling.slices)
        tcx_cuts_choose(piece, dice);
    for (int level = 0; level < levels && !is_over(attempt); level++) {
        const TcxHeat heat = {cooling.warm *
                                  pow(cooling.cold / cooling.warm, level / (levels - 1.0)),
                              cooling.finishes ? least - FINISH_DEPTH : TCX_NO_BITS};

        for (gint64 left = (gint64)(sweeps / levels) + 1; left > 0 && !is_over(attempt);
             left -= batch)
            tcx_anneal(piece, heat, (int)MIN(left, batch), dice);
        if (cooling.slices)
            tcx_cuts_choose(piece, dice);
        if (keep_if_better(piece, tree, &least) && cooling.slices)
            tcx_cuts_list(piece, attempt->network->problem, attempt->chunks);
    }
}

static void polish(const TcxAttempt *attempt, TcxPiece *piece, double turns, TcxTree *tree)
{
    TcxBits least = tcx_piece_charge(piece);

    do
        turns -= tcx_polish(piece, least - POLISH_DEPTH);
    while (keep_if_better(piece, tree, &least) && turns > 0 && !is_over(attempt));
}

/* Closes nodes until no piece is too large, and returns their tops. The sizes vary, so that what
 * one attempt keeps apart another has together. */
static GArray *divide(const TcxAttempt *attempt, const TcxTree *tree, gboolean *closed,
                      int *n_leaves, TcxDice *dice)
{
    const int most = MAX(PIECE_BITS / 4 / (attempt->network->n_indices + 1), LEAST_PIECE_LEAVES);
    const int enough = (int)(most * (0.5 + 0.5 * tcx_dice_share(dice)));
    g_autoptr(GArray) nodes = tcx_tree_descend(tree, tcx_tree_root(tree), closed);
    g_autofree int *under = g_new0(int, tree->n_nodes);
    GArray *tops = tcx_ids_new();

    *n_leaves = (int)nodes->len / 2 + 1;
    for (guint place = nodes->len; place-- > 0;) {
        const int node = g_array_index(nodes, int, place);

        under[node] =
            closed[node] ? 1 : under[tree->children[node][0]] + under[tree->children[node][1]];
        if (under[node] > 2 && (place == 0 || under[node] >= enough)) {
            tcx_ids_add(tops, node);
            closed[node] = TRUE;
            under[node] = 1;
        }
    }
    return tops;
}

static void work_on_pieces(const TcxAttempt *attempt, TcxTree *tree, Cooling cooling, TcxDice *dice)
{
    const int n_closed = cooling.finishes ? tree->n_leaves : MAX(attempt->n_frozen, tree->n_leaves);
    g_autofree gboolean *closed = g_new0(gboolean, tree->n_nodes);
    int n_leaves = 0;

    for (int node = 0; node < n_closed; node++)
        closed[node] = TRUE;

    g_autoptr(GArray) tops = divide(attempt, tree, closed, &n_leaves, dice);

    for (guint i = 0; i < tops->len && !is_over(attempt); i++) {
        const int top = g_array_index(tops, int, i);
        g_autoptr(TcxPiece) piece =
            tcx_piece_cut(tree, attempt->network, top, closed, attempt->price);
        Cooling own = cooling;

        own.slices &= tops->len == 1;
        own.turns *= (double)piece->n_leaves / n_leaves;
        cool(attempt, piece, own, tree, dice);
        if (cooling.finishes && own.turns > 0) {
            g_autoptr(TcxPiece) best =
                tcx_piece_cut(tree, attempt->network, top, closed, attempt->price);

            polish(attempt, best, own.turns, tree);
        }
    }
}

void tcx_attempt_heat(const TcxAttempt *attempt, TcxTree *tree, TcxDice *dice)
{
    if (attempt->temperature > COLD && attempt->turns > 0)
        work_on_pieces(attempt, tree,
                       (Cooling){attempt->temperature, COLD, FALSE,
                                 attempt->turns * (1 - FINISH_SHARE), attempt->chunks != NULL},
                       dice);
}

void tcx_attempt_finish(const TcxAttempt *attempt, TcxTree *tree, TcxDice *dice)
{
    const double share = attempt->temperature > COLD ? FINISH_SHARE : 1;

    if (attempt->turns > 0)
        work_on_pieces(attempt, tree,
                       (Cooling){FINISH_WARM, FINISH_COLD, TRUE, attempt->turns * share / 2, FALSE},
                       dice);
}
