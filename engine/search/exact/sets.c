#include "engine/search/exact/sets.h"

#include "engine/base/intern.h"

#define FIRST_SLOTS 1024

static void add_member(guint64 *set, int member)
{
    set[member / 64] |= (guint64)1 << member % 64;
}

/* By index. The bundles are numbered from 0, and an index that nothing holds is in none. */
static int *find_bundles(const TcxProblem *problem, int *n_bundles)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    TcxInterner *interner = tcx_interner_new();
    int *bundles = g_new0(int, problem->n_indices + 1);

    for (int index = 0; index < problem->n_indices; index++) {
        g_ptr_array_add(keys, tcx_ids_new());
        tcx_ids_add(keys->pdata[index], index < problem->n_output);
    }
    for (int input = 0; input < problem->n_inputs; input++) {
        for (int i = 0; i < problem->inputs[input].n_indices; i++)
            tcx_ids_add(keys->pdata[problem->inputs[input].indices[i]], input);
    }
    for (int index = 0; index < problem->n_indices; index++) {
        const TcxList key = tcx_ids_list(keys->pdata[index]);
        gboolean added = FALSE;

        bundles[index] = key.n > 1 ? tcx_interner_add(interner, key, &added) : -1;
        *n_bundles += added;
    }
    tcx_interner_free(interner);
    return bundles;
}

static TcxSubset *add_subset(TcxSets *sets)
{
    TcxSubset *subset = memset(tcx_sets_get(sets, sets->n_subsets++), 0, sets->stride);

    *subset = (TcxSubset){1, TCX_NO_LABEL, TCX_NO_LABEL};
    return subset;
}

static void weigh(const TcxSets *sets, TcxSubset *subset)
{
    for (int word = 0; word < sets->bundle_words; word++)
        subset->size *= tcx_sets_weigh(sets, word, subset->words[sets->input_words + word]);
}

void tcx_sets_init(TcxSets *sets, const TcxProblem *problem)
{
    *sets = (TcxSets){.n_inputs = problem->n_inputs, .n_slots = FIRST_SLOTS};

    g_autofree int *bundles = find_bundles(problem, &sets->n_bundles);
    g_autofree int *degrees = tcx_problem_count_holders(problem);

    sets->input_words = (sets->n_inputs - 1) / 64 + 1;
    sets->bundle_words = MAX(sets->n_bundles - 1, 0) / 64 + 1;
    sets->sizes = g_new(double, sets->n_bundles + 1);
    sets->holders = g_new0(guint64, (gsize)(sets->n_bundles + 1) * sets->input_words);
    sets->summed = g_new0(guint64, sets->bundle_words);
    sets->loose = g_new0(guint64, sets->bundle_words);
    sets->bonds = g_new0(guint64, sets->bundle_words);
    for (int bundle = 0; bundle < sets->n_bundles; bundle++)
        sets->sizes[bundle] = 1;
    for (int index = 0; index < problem->n_indices; index++) {
        if (bundles[index] < 0)
            continue;
        sets->sizes[bundles[index]] *= (double)problem->indices[index].size;
        if (index >= problem->n_output)
            add_member(sets->summed, bundles[index]);
        if (index >= problem->n_output && degrees[index] <= 2)
            add_member(degrees[index] == 1 ? sets->loose : sets->bonds, bundles[index]);
    }

    while (sets->n_slots < 4 * (gsize)sets->n_inputs)
        sets->n_slots *= 2;
    sets->stride = sizeof(TcxSubset) + sizeof(guint64) * (sets->input_words + sets->bundle_words);
    sets->slots = g_new0(int, sets->n_slots);
    sets->subsets = g_malloc_n(sets->n_slots / 2, sets->stride);
    for (int input = 0; input < problem->n_inputs; input++) {
        TcxSubset *subset = add_subset(sets);

        add_member(subset->words, input);
        add_member((guint64 *)tcx_sets_holders(sets, sets->n_bundles), input);
        for (int i = 0; i < problem->inputs[input].n_indices; i++) {
            const int bundle = bundles[problem->inputs[input].indices[i]];

            add_member(subset->words + sets->input_words, bundle);
            add_member((guint64 *)tcx_sets_holders(sets, bundle), input);
        }
        weigh(sets, subset);
    }
}

void tcx_sets_clear(TcxSets *sets)
{
    g_free(sets->sizes);
    g_free(sets->holders);
    g_free(sets->summed);
    g_free(sets->loose);
    g_free(sets->bonds);
    g_free(sets->subsets);
    g_free(sets->slots);
}

/* The slot that has these inputs, or the empty one where they belong. */
static int *find_slot(const TcxSets *sets, const guint64 *inputs)
{
    guint64 hash = 0;

    for (int word = 0; word < sets->input_words; word++)
        hash = (hash >> 29 ^ hash ^ inputs[word]) * 0x9e3779b97f4a7c15;
    for (gsize slot = hash >> (__builtin_clzll(sets->n_slots) + 1);;
         slot = (slot + 1) & (sets->n_slots - 1)) {
        const guint64 *other = tcx_sets_get(sets, sets->slots[slot])->words;
        guint64 difference = 0;

        for (int word = 0; word < sets->input_words; word++)
            difference |= inputs[word] ^ other[word];
        if (sets->slots[slot] == 0 || difference == 0)
            return &sets->slots[slot];
    }
}

static void grow(TcxSets *sets)
{
    sets->n_slots *= 2;
    sets->subsets = g_realloc_n(sets->subsets, sets->n_slots / 2, sets->stride);
    g_free(sets->slots);
    sets->slots = g_new0(int, sets->n_slots);
    for (int subset = sets->n_inputs; subset < sets->n_subsets; subset++)
        *find_slot(sets, tcx_sets_get(sets, subset)->words) = subset;
}

int tcx_sets_find(TcxSets *sets, const guint64 *inputs, const guint64 *bundles)
{
    if ((gsize)sets->n_subsets == sets->n_slots / 2)
        grow(sets);

    int *slot = find_slot(sets, inputs);

    if (*slot == 0) {
        TcxSubset *subset = add_subset(sets);

        *slot = sets->n_subsets - 1;
        memcpy(subset->words, inputs, sets->input_words * sizeof *inputs);
        memcpy(subset->words + sets->input_words, bundles, sets->bundle_words * sizeof *bundles);
        weigh(sets, subset);
    }
    return *slot;
}
