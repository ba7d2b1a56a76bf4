#include "engine/search/anytime/reconfigure.h"

#include <math.h>

/* There are 3^8 ways to split the subsets of so many operands, which take as long as WORK
 * iterations. */
#define OPERANDS 8
#define SUBSETS (1 << OPERANDS)
#define WORK 400

/* Less than this could be rounding. */
#define LEAST_GAIN 1e-4

/* Some steps that hang together, and the operands that they take. */
typedef struct {
    TcxSubtree *subtree;
    int steps[OPERANDS - 1];
    int n_steps;
    int operands[OPERANDS];
    int n_operands;
    TcxBits unit; /* what `least` counts in */

    /* By subset of the operands. */
    TcxBits size[SUBSETS];
    TcxBits summed[SUBSETS]; /* the indices that are gone once it is one factor */
    double least[SUBSETS];
    int split[SUBSETS];
} Patch;

static void grow(Patch *patch, int top)
{
    const TcxSubtree *subtree = patch->subtree;

    patch->n_steps = 0;
    patch->n_operands = 1;
    patch->operands[0] = top;
    patch->unit = TCX_NO_BITS;
    while (patch->n_operands < OPERANDS) {
        int *dearest = NULL;

        for (int *node = patch->operands; node < patch->operands + patch->n_operands; node++) {
            if (*node >= subtree->n_leaves &&
                (!dearest || subtree->nodes[*node].charge > subtree->nodes[*dearest].charge))
                dearest = node;
        }
        if (!dearest)
            return;

        const TcxSubtreeNode *opened = &subtree->nodes[*dearest];

        patch->steps[patch->n_steps++] = *dearest;
        patch->unit = MAX(patch->unit, opened->charge);
        *dearest = opened->children[0];
        patch->operands[patch->n_operands++] = opened->children[1];
    }
}

/* Files each index under the operands that hold it, and adds up over subsets. */
static void measure(Patch *patch)
{
    const TcxSubtree *subtree = patch->subtree;
    const int all = (1 << patch->n_operands) - 1;
    TcxBits within[SUBSETS] = {0}; /* the indices that no other operand holds */

    memset(patch->summed, 0, sizeof patch->summed);
    for (int word = 0; word < subtree->words; word++) {
        const guint64 kept = tcx_subtree_set(subtree, patch->steps[0])[word];
        guint64 left = 0;

        for (int i = 0; i < patch->n_operands; i++)
            left |= tcx_subtree_set(subtree, patch->operands[i])[word];
        for (; left; left &= left - 1) {
            const int bit = __builtin_ctzll(left);
            int holders = 0;

            for (int i = 0; i < patch->n_operands; i++)
                holders |= (int)(tcx_subtree_set(subtree, patch->operands[i])[word] >> bit & 1)
                           << i;
            within[holders] += subtree->bits[64 * word + bit];
            patch->summed[holders] += kept >> bit & 1 ? 0 : subtree->bits[64 * word + bit];
        }
    }
    for (int one = 1; one <= all; one *= 2) {
        for (int subset = one; subset <= all; subset = (subset + 1) | one) {
            within[subset] += within[subset ^ one];
            patch->summed[subset] += patch->summed[subset ^ one];
        }
    }
    for (int subset = 1; subset <= all; subset++)
        patch->size[subset] = within[all] - within[all ^ subset] - patch->summed[subset];
}

static TcxBits work_of(const Patch *patch, int subset, int part)
{
    return patch->size[subset] + patch->summed[subset] - patch->summed[part] -
           patch->summed[subset ^ part];
}

static double in_units(const Patch *patch, TcxBits charge)
{
    return exp2((double)CLAMP(charge - patch->unit, -60 * TCX_BIT, 60 * TCX_BIT) / TCX_BIT);
}

/* Whether there is a way that is charged less than `present`. */
static gboolean solve(Patch *patch, double present)
{
    const int all = (1 << patch->n_operands) - 1;

    for (int subset = 1; subset <= all; subset++) {
        const int rest = subset & (subset - 1);

        patch->least[subset] = rest == 0 ? 0 : present;
        for (int part = rest; part > 0; part = (part - 1) & rest) {
            double charge = patch->least[part] + patch->least[subset ^ part];

            if (charge >= patch->least[subset])
                continue;
            charge +=
                in_units(patch, tcx_price_step(&patch->subtree->weights,
                                               work_of(patch, subset, part), patch->size[subset]));
            if (charge < patch->least[subset]) {
                patch->least[subset] = charge;
                patch->split[subset] = part;
            }
        }
    }
    return patch->least[all] < present * (1 - LEAST_GAIN);
}

/* Returns the node. The top step keeps its own. */
static int rebuild(Patch *patch, int subset, int *n_used)
{
    if ((subset & (subset - 1)) == 0)
        return patch->operands[__builtin_ctz(subset)];

    const TcxSubtree *subtree = patch->subtree;
    const int node = patch->steps[(*n_used)++];
    TcxSubtreeNode *own = &subtree->nodes[node];

    own->size = patch->size[subset];
    own->work = work_of(patch, subset, patch->split[subset]);
    own->charge = tcx_price_step(&subtree->weights, own->work, own->size);
    own->in_use = 0;
    for (int word = 0; word < subtree->words; word++) {
        guint64 sides[2] = {tcx_subtree_set(subtree, patch->steps[0])[word], 0};

        for (int i = 0; i < patch->n_operands; i++)
            sides[subset >> i & 1] |= tcx_subtree_set(subtree, patch->operands[i])[word];
        tcx_subtree_set(subtree, node)[word] = sides[0] & sides[1];
        own->in_use |= (guint64)((sides[0] & sides[1]) != 0) << word % 64;
    }
    for (int side = 0; side < 2; side++) {
        own->children[side] = rebuild(patch, patch->split[subset] ^ (side ? subset : 0), n_used);
        subtree->nodes[own->children[side]].parent = node;
    }
    return node;
}

double tcx_reconfigure(TcxSubtree *subtree, TcxBits floor)
{
    Patch patch = {.subtree = subtree};
    double work = 0;

    for (int top = subtree->n_leaves; top < subtree->n_nodes; top++) {
        double present = 0;

        grow(&patch, top);
        if (patch.n_steps < 2 || patch.unit < floor)
            continue;
        for (int i = 0; i < patch.n_steps; i++)
            present += in_units(&patch, subtree->nodes[patch.steps[i]].charge);
        measure(&patch);
        if (solve(&patch, present))
            rebuild(&patch, (1 << patch.n_operands) - 1, &(int){0});
        work += WORK;
    }
    return work;
}
