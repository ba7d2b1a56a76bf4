/* Sets of inputs and of indices as words of bits, and the table of the sets of inputs met so far.
 *
 * Indices that the same inputs hold always go together, so each such bundle is one bit. */
#pragma once

#include "engine/problem/problem.h"

#define TCX_NO_LABEL (-1)

/* A factor, however it is made. Its inputs and then its bundles follow. */
typedef struct {
    double size;
    int settled; /* the last of its labels to be settled */
    int pending; /* the best of those still queued */
    guint64 words[];
} TcxSubset;

typedef struct {
    int n_inputs;
    int n_bundles;
    int input_words;
    int bundle_words;
    double *sizes;    /* by bundle */
    guint64 *holders; /* by bundle, and then once more for all inputs */
    guint64 *summed;  /* the bundles that are not in the output */
    guint64 *loose;   /* those of them that one input holds */
    guint64 *bonds;   /* those that two do */

    /* The first n_inputs are the inputs as given, which tcx_sets_find() never returns. */
    char *subsets;
    gsize stride;
    int n_subsets;
    int *slots; /* a subset, or 0 */
    gsize n_slots;
} TcxSets;

void tcx_sets_init(TcxSets *sets, const TcxProblem *problem);
void tcx_sets_clear(TcxSets *sets);

/* The product of these inputs. If it is new it is given `bundles`, and all subsets may move. */
int tcx_sets_find(TcxSets *sets, const guint64 *inputs, const guint64 *bundles);

static inline TcxSubset *tcx_sets_get(const TcxSets *sets, int subset)
{
    return (TcxSubset *)(gpointer)(sets->subsets + subset * sets->stride);
}

static inline const guint64 *tcx_sets_holders(const TcxSets *sets, int bundle)
{
    return sets->holders + (gsize)bundle * sets->input_words;
}

static inline double tcx_sets_weigh(const TcxSets *sets, int word, guint64 bundles)
{
    double size = 1;

    for (; bundles; bundles &= bundles - 1)
        size *= sets->sizes[64 * word + __builtin_ctzll(bundles)];
    return size;
}

static inline gboolean tcx_set_has(const guint64 *set, int member)
{
    return (set[member / 64] >> member % 64 & 1) != 0;
}

static inline gboolean tcx_set_meets(const guint64 *a, const guint64 *b, int words)
{
    guint64 common = 0;

    for (int word = 0; word < words; word++)
        common |= a[word] & b[word];
    return common != 0;
}

/* The first member of `a` that is in `b`, or with `outside` that is not; -1 if there is none. */
static inline int tcx_set_first(const guint64 *a, const guint64 *b, gboolean outside, int words)
{
    for (int word = 0; word < words; word++) {
        const guint64 found = a[word] & (outside ? ~b[word] : b[word]);

        if (found)
            return 64 * word + __builtin_ctzll(found);
    }
    return -1;
}
