#include "engine/search/anytime/attempt.h"

#include "engine/search/anytime/anneal.h"
#include "engine/search/anytime/reconfigure.h"
#include "engine/search/anytime/slice-annealing.h"

#include <math.h>

/* A subtree's sets take about this many bits at most, unless that leaves it very few leaves. */
#define SUBTREE_BITS (1 << 27)
#define LEAST_SUBTREE_LEAVES 256

/* Hardly a rotation for the worse passes below this. */
#define COLD 0.07

/* The finish looks at steps as shares of the whole: its floor is this far under the total. */
#define FINISH_SHARE 0.1
#define FINISH_DEPTH (4 * TCX_BIT)
#define FINISH_WARM 0.01
#define FINISH_COLD 0.001
#define RECONFIGURE_DEPTH (14 * TCX_BIT)

/* A cooling has at most so many temperatures, and looks at the clock after so many iterations. */
#define LEVELS 100
#define SLICING_LEVELS 400
#define LEAST_SWEEPS 4
#define ITERATIONS_BETWEEN_CHECKS 100000

typedef struct {
    double warm;
    double cold;
    gboolean finishes;
    double iterations;
    gboolean slices;
} Cooling;

static gboolean is_over(const TcxAttempt *attempt)
{
    return tcx_budget_is_spent(attempt->budget, -INFINITY);
}

static gboolean keep_if_better(const TcxSubtree *subtree, TcxTree *tree, TcxBits *least)
{
    const TcxBits charge = tcx_subtree_charge(subtree);

    if (charge >= *least)
        return FALSE;
    *least = charge;
    tcx_subtree_paste(subtree, tree);
    return TRUE;
}

/* The tree gets the best shape that any level ends on. A hot start does not count the first shape,
 * or the attempt would so often give back what it was given. */
static void cool(const TcxAttempt *attempt, TcxSubtree *subtree, Cooling cooling, TcxTree *tree,
                 TcxRng *rng)
{
    const double sweeps = cooling.iterations / subtree->n_leaves;
    const int levels =
        (int)CLAMP(sweeps / LEAST_SWEEPS, 2, cooling.slices ? SLICING_LEVELS : LEVELS);
    const int batch = ITERATIONS_BETWEEN_CHECKS / subtree->n_leaves + 1;
    TcxBits least = cooling.finishes ? tcx_subtree_charge(subtree) : G_MAXINT64;

    if (cooling.slices)
        tcx_cuts_choose(subtree, rng);
    for (int level = 0; level < levels && !is_over(attempt); level++) {
        const TcxTemperature temperature = {
            cooling.warm * pow(cooling.cold / cooling.warm, level / (levels - 1.0)),
            cooling.finishes ? least - FINISH_DEPTH : TCX_NO_BITS};

        for (gint64 left = (gint64)(sweeps / levels) + 1; left > 0 && !is_over(attempt);
             left -= batch)
            tcx_anneal(subtree, temperature, (int)MIN(left, batch), rng);
        if (cooling.slices)
            tcx_cuts_choose(subtree, rng);
        if (keep_if_better(subtree, tree, &least) && cooling.slices)
            tcx_cuts_list(subtree, attempt->network->problem, attempt->chunks);
    }
}

static void reconfigure(const TcxAttempt *attempt, TcxSubtree *subtree, double iterations,
                        TcxTree *tree)
{
    TcxBits least = tcx_subtree_charge(subtree);

    do
        iterations -= tcx_reconfigure(subtree, least - RECONFIGURE_DEPTH);
    while (keep_if_better(subtree, tree, &least) && iterations > 0 && !is_over(attempt));
}

/* Closes nodes until no subtree is too large, and returns their tops. The sizes vary, so that what
 * one attempt keeps apart another has together. */
static GArray *divide(const TcxAttempt *attempt, const TcxTree *tree, gboolean *closed,
                      int *n_leaves, TcxRng *rng)
{
    const int most =
        MAX(SUBTREE_BITS / 4 / (attempt->network->n_indices + 1), LEAST_SUBTREE_LEAVES);
    const int enough = (int)(most * (0.5 + 0.5 * tcx_rng_share(rng)));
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

static void work_on_subtrees(const TcxAttempt *attempt, TcxTree *tree, Cooling cooling, TcxRng *rng)
{
    const int n_closed = cooling.finishes ? tree->n_leaves : MAX(attempt->n_frozen, tree->n_leaves);
    g_autofree gboolean *closed = g_new0(gboolean, tree->n_nodes);
    int n_leaves = 0;

    for (int node = 0; node < n_closed; node++)
        closed[node] = TRUE;

    g_autoptr(GArray) tops = divide(attempt, tree, closed, &n_leaves, rng);

    for (guint i = 0; i < tops->len && !is_over(attempt); i++) {
        const int top = g_array_index(tops, int, i);
        g_autoptr(TcxSubtree) subtree =
            tcx_subtree_cut(tree, attempt->network, top, closed, attempt->weights);
        Cooling own = cooling;

        own.slices &= tops->len == 1;
        own.iterations *= (double)subtree->n_leaves / n_leaves;
        cool(attempt, subtree, own, tree, rng);
        if (cooling.finishes && own.iterations > 0) {
            g_autoptr(TcxSubtree) best =
                tcx_subtree_cut(tree, attempt->network, top, closed, attempt->weights);

            reconfigure(attempt, best, own.iterations, tree);
        }
    }
}

void tcx_attempt_heat(const TcxAttempt *attempt, TcxTree *tree, TcxRng *rng)
{
    if (attempt->temperature > COLD && attempt->iterations > 0)
        work_on_subtrees(attempt, tree,
                         (Cooling){attempt->temperature, COLD, FALSE,
                                   attempt->iterations * (1 - FINISH_SHARE),
                                   attempt->chunks != NULL},
                         rng);
}

void tcx_attempt_finish(const TcxAttempt *attempt, TcxTree *tree, TcxRng *rng)
{
    const double share = attempt->temperature > COLD ? FINISH_SHARE : 1;

    if (attempt->iterations > 0)
        work_on_subtrees(
            attempt, tree,
            (Cooling){FINISH_WARM, FINISH_COLD, TRUE, attempt->iterations * share / 2, FALSE}, rng);
}
