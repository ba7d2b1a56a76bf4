#include "engine/lower/layouts.h"

#include "engine/base/intern.h"

/* A product wants a tensor's indices in three groups, by which of its other two tensors hold them,
 * and each group in the order that it has there. */
typedef struct {
    TcxList groups[2];    /* the two tensors that decide an index's group */
    const int *ranking;   /* by group */
    TcxList reference[2]; /* within a group, the order of the first of these, then of the second */
} Candidate;

static int sort_key(const Candidate *candidate, int index)
{
    const int group = (tcx_list_find(candidate->groups[0], index) >= 0) +
                      2 * (tcx_list_find(candidate->groups[1], index) >= 0);
    const TcxList *reference = candidate->reference;
    const int first = tcx_list_find(reference[0], index);
    const int place = first >= 0 ? first : reference[0].n + 1 + tcx_list_find(reference[1], index);

    return candidate->ranking[group] * (reference[0].n + reference[1].n + 1) + place;
}

static int compare_indices(gconstpointer a, gconstpointer b, gpointer candidate)
{
    return sort_key(candidate, *(const int *)a) - sort_key(candidate, *(const int *)b);
}

static double cost_around(const TcxLowering *lowering, int k, const TcxTuning *tuning)
{
    g_autofree TcxStep *writer = tcx_lowering_step(lowering, k);
    g_autofree TcxStep *reader = tcx_lowering_step(lowering, lowering->consumers[k]);

    return tuning->cost(writer, tuning->options) + tuning->cost(reader, tuning->options);
}

static TcxList layout_of(const TcxLowering *lowering, int operand)
{
    return tcx_ids_list(lowering->layouts->pdata[operand]);
}

/* Returns whether the layout changed. */
static gboolean tune(TcxLowering *lowering, int k, const TcxTuning *tuning)
{
    static const int rankings[][4] = {{0, 2, 3, 1}, {0, 3, 2, 1}, {0, 1, 3, 2},
                                      {0, 3, 1, 2}, {0, 1, 2, 3}, {0, 2, 1, 3}};
    const int n_inputs = lowering->plan->problem->n_inputs;
    const TcxList written = tcx_plan_step(lowering->plan, k)->operands;
    const TcxList read = tcx_plan_step(lowering->plan, lowering->consumers[k])->operands;
    const int partner = read.at[read.at[0] == n_inputs + k ? read.n - 1 : 0];
    GArray *layout = lowering->layouts->pdata[n_inputs + k];
    g_autoptr(GArray) start = g_array_copy(layout);
    g_autoptr(GArray) best = g_array_copy(layout);
    const TcxList neighbours[2][2] = {
        {layout_of(lowering, written.at[0]), layout_of(lowering, written.at[written.n - 1])},
        {read.n > 1 ? layout_of(lowering, partner) : tcx_ids_list(start),
         layout_of(lowering, n_inputs + lowering->consumers[k])},
    };
    TcxInterner *seen = tcx_interner_new();
    double least = (1 - tuning->margin) * cost_around(lowering, k, tuning);
    gboolean is_new = FALSE;

    tcx_interner_add(seen, tcx_ids_list(layout), &is_new);
    for (gsize choice = 0; layout->len > 1 && choice < 8 * G_N_ELEMENTS(rankings); choice++) {
        const TcxList *groups = neighbours[choice & 1];
        const TcxList *reference = neighbours[choice >> 1 & 1];
        const gsize turned = choice >> 2 & 1;
        Candidate candidate = {
            {groups[0], groups[1]}, rankings[choice >> 3], {reference[turned], reference[!turned]}};

        g_array_sort_with_data(layout, compare_indices, &candidate);
        tcx_interner_add(seen, tcx_ids_list(layout), &is_new);

        const double tried = is_new ? cost_around(lowering, k, tuning) : least;

        if (tried < least) {
            least = tried;
            memcpy(best->data, layout->data, layout->len * sizeof(int));
        }
    }
    memcpy(layout->data, best->data, layout->len * sizeof(int));
    tcx_interner_free(seen);
    return !tcx_list_equal(tcx_ids_list(start), tcx_ids_list(best));
}

static double find_least_size(const TcxPlan *plan, const TcxTuning *tuning)
{
    for (double least = tuning->least_size;; least = 2 * least + 1) {
        int count = 0;

        for (int k = 0; k < tcx_plan_n_steps(plan) - 1; k++)
            count += tcx_plan_step(plan, k)->size.value >= least;
        if (count <= tuning->most)
            return least;
    }
}

/* The inputs' layouts spread forwards and the output's backwards. */
void tcx_tune_layouts(TcxLowering *lowering, const TcxTuning *tuning)
{
    const int n_intermediates = tcx_plan_n_steps(lowering->plan) - 1;
    const double least_size = find_least_size(lowering->plan, tuning);
    gboolean changed = TRUE;

    for (int pass = 0; pass < 3 && changed; pass++) {
        changed = FALSE;
        for (int i = 0; i < n_intermediates; i++) {
            const int k = pass == 1 ? n_intermediates - 1 - i : i;

            if (tcx_plan_step(lowering->plan, k)->size.value >= least_size)
                changed |= tune(lowering, k, tuning);
        }
    }
}
