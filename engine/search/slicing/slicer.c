#include "engine/search/slicing/slicer.h"

#include "engine/search/slicing/loops.h"

#include <math.h>

/* With at most so many steps times indices, each index is tried as the first to be cut. */
#define SMALL 2000

/* Past so many steps looked at, the rest is cut without care. */
#define MOST_WORK 3e7

/* Steps this many bits under the largest have no say in the next cut. */
#define SAY_BITS 12

/* Cuts that add less work than this share count as equally free. */
#define FREE_SHARE 1e-3

typedef struct {
    TcxChunkedOrder chunked;
    TcxSliceLimit capacity;
    double most_kept;
    GArray **steps; /* by index: those whose result holds it, and last the one that sums it */
    double *bits;   /* by step: log2 of its size */
    double slices;  /* log2 of their number */
    double work;
    double *shares; /* by index: of the large results, and then of the work */
} Slicer;

static void slicer_clear(Slicer *slicer)
{
    for (int index = 0; index < slicer->chunked.problem->n_indices; index++)
        g_array_unref(slicer->steps[index]);
    g_free(slicer->steps);
    g_free(slicer->bits);
    g_free(slicer->shares);
    g_free(slicer->chunked.consumers);
    g_free(slicer->chunked.chunks);
    g_free(slicer->chunked.sizes);
    g_free(slicer->chunked.works);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slicer, slicer_clear)

static gint64 size_of(const Slicer *slicer, int index)
{
    return slicer->chunked.problem->indices[index].size;
}

static void resize(Slicer *slicer, int k, double bits)
{
    slicer->bits[k] += bits;
    slicer->chunked.sizes[k] = round(exp2(MIN(slicer->bits[k], 900)));
}

static void slicer_init(Slicer *slicer, TcxProblem *problem, const TcxPlan *order,
                        TcxSliceLimit capacity)
{
    const int n_steps = tcx_plan_n_steps(order);

    *slicer = (Slicer){
        .chunked = {problem, order, n_steps, tcx_plan_consumers(order),
                    tcx_problem_list_sizes(problem), g_new0(double, n_steps),
                    g_new0(double, n_steps)},
        .capacity = capacity,
        .steps = g_new0(GArray *, problem->n_indices + 1),
        .bits = g_new0(double, n_steps),
        .shares = g_new0(double, 2 * (gsize)problem->n_indices + 1),
    };
    for (int index = 0; index < problem->n_indices; index++)
        slicer->steps[index] = tcx_ids_new();
    for (int k = 0; k < n_steps; k++) {
        const TcxPlanStep *step = tcx_plan_step(order, k);

        resize(slicer, k,
               tcx_count_log2(tcx_problem_size(problem, step->result.at, step->result.n)));
        slicer->chunked.works[k] =
            slicer->bits[k] +
            tcx_count_log2(tcx_problem_size(problem, step->summed.at, step->summed.n));
        for (int i = 0; i < step->result.n; i++)
            tcx_ids_add(slicer->steps[step->result.at[i]], k);
        for (int i = 0; i < step->summed.n; i++)
            tcx_ids_add(slicer->steps[step->summed.at[i]], k);
    }
}

static void set_chunk(Slicer *slicer, int index, gint64 chunk)
{
    TcxChunkedOrder *chunked = &slicer->chunked;
    const gint64 before = chunked->chunks[index];
    const TcxList steps = tcx_ids_list(slicer->steps[index]);
    const int n_holding = steps.n - (index >= chunked->problem->n_output);
    const double growth = log2((double)chunk / (double)before);
    const double rounds = log2((double)tcx_chunks_in(size_of(slicer, index), chunk) /
                               (double)tcx_chunks_in(size_of(slicer, index), before));

    for (int i = 0; chunk != before && i < steps.n; i++) {
        chunked->works[steps.at[i]] -= rounds;
        if (i < n_holding)
            resize(slicer, steps.at[i], growth);
    }
    chunked->chunks[index] = chunk;
    slicer->slices += rounds;
    slicer->work += steps.n;
}

static gboolean has_capacity(Slicer *slicer)
{
    slicer->work += slicer->chunked.n_steps;
    return tcx_loops_peak(&slicer->chunked, slicer->most_kept) <= slicer->capacity.elements;
}

static gboolean fits(Slicer *slicer)
{
    return exp2(slicer->slices) + 0.5 >= slicer->capacity.least_slices && has_capacity(slicer);
}

/* Adds each step's weight, as a share of all, to the indices that it has. */
static void share_out(Slicer *slicer, const double *bits, double power, gboolean summed_too,
                      double *shares)
{
    const TcxChunkedOrder *chunked = &slicer->chunked;
    const int n_steps = chunked->n_steps - !summed_too;
    double most = -INFINITY;
    double total = 0;

    for (int k = 0; k < n_steps; k++)
        most = MAX(most, bits[k]);
    memset(shares, 0, chunked->problem->n_indices * sizeof *shares);
    for (int k = 0; k < n_steps; k++) {
        if (bits[k] < most - SAY_BITS)
            continue;

        const TcxPlanStep *step = tcx_plan_step(chunked->order, k);
        const double weight = exp2(power * (bits[k] - most));

        for (int i = 0; i < step->result.n; i++)
            shares[step->result.at[i]] += weight;
        for (int i = 0; summed_too && i < step->summed.n; i++)
            shares[step->summed.at[i]] += weight;
        total += weight;
        slicer->work += step->result.n / 4.0;
    }
    for (int index = 0; total > 0 && index < chunked->problem->n_indices; index++)
        shares[index] /= total;
    slicer->work += n_steps + chunked->problem->n_indices / 4.0;
}

/* The index whose halving shrinks the large results most for the work that it repeats, or -1. */
static int choose_cut(Slicer *slicer)
{
    const int n_indices = slicer->chunked.problem->n_indices;
    double *large = slicer->shares;
    double *busy = slicer->shares + n_indices;
    double most = 0;
    int best = -1;

    share_out(slicer, slicer->bits, 2, FALSE, large);
    share_out(slicer, slicer->chunked.works, 1, TRUE, busy);
    for (int index = 0; index < n_indices; index++) {
        const double merit = large[index] / (1 - busy[index] + FREE_SHARE);

        if (slicer->chunked.chunks[index] > 1 && large[index] > 0 &&
            (merit > most || (merit == most && best >= 0 &&
                              slicer->chunked.chunks[index] > slicer->chunked.chunks[best]))) {
            most = merit;
            best = index;
        }
    }
    return best;
}

static void halve(Slicer *slicer, int index)
{
    set_chunk(slicer, index, tcx_chunks_in(slicer->chunked.chunks[index], 2));
}

/* Takes indices one value at a time until no intermediate has more than `most` elements. */
static void cut_roughly(Slicer *slicer, double most)
{
    for (int k = 0; k < slicer->chunked.n_steps - 1; k++) {
        const TcxList held = tcx_plan_step(slicer->chunked.order, k)->result;

        for (int i = 0; i < held.n && slicer->chunked.sizes[k] > most; i++)
            set_chunk(slicer, held.at[i], 1);
    }
}

/* Appends to `cut` the indices that it halves. */
static gboolean shrink(Slicer *slicer, GArray *cut)
{
    for (int index = 0; index >= 0 && !fits(slicer) && slicer->work < MOST_WORK;) {
        index = choose_cut(slicer);
        if (index >= 0) {
            halve(slicer, index);
            tcx_ids_add(cut, index);
        }
    }
    for (double most = slicer->capacity.elements; most >= 1 && !has_capacity(slicer); most /= 2)
        cut_roughly(slicer, most / 2);
    return has_capacity(slicer);
}

/* The fewest and most even chunks that still fit. */
static void relax(Slicer *slicer, int index)
{
    const gint64 size = size_of(slicer, index);
    gint64 enough = tcx_chunks_in(size, slicer->chunked.chunks[index]);

    for (gint64 too_few = 0; enough - too_few > 1 && slicer->work < 2 * MOST_WORK;) {
        const gint64 tried = too_few == 0 ? 1 : too_few + (enough - too_few) / 2;

        set_chunk(slicer, index, tcx_chunks_in(size, tried));
        *(fits(slicer) ? &enough : &too_few) = tried;
    }
    set_chunk(slicer, index, tcx_chunks_in(size, enough));
}

static void limit_ragged(Slicer *slicer)
{
    const gint64 most_tried = 100000;
    int n_ragged = 0;

    for (int index = 0; index < slicer->chunked.problem->n_indices; index++) {
        const gint64 size = size_of(slicer, index);
        gint64 chunk = slicer->chunked.chunks[index];

        if (size % chunk == 0 || n_ragged++ < TCX_MAX_RAGGED)
            continue;
        for (chunk = MIN(chunk, most_tried); size % chunk != 0;)
            chunk--;
        set_chunk(slicer, index, chunk);
    }
}

double tcx_capacity_beside_output(const TcxProblem *problem, TcxSliceLimit capacity)
{
    return capacity.elements - tcx_count_to_double(tcx_problem_output_size(problem));
}

static TcxCount fuss_of(const TcxPlan *plan)
{
    return tcx_count_times(tcx_plan_count_runs(plan, tcx_plan_n_sliced(plan)),
                           tcx_plan_n_sliced(plan));
}

gboolean tcx_sliced_is_better(const TcxPlan *a, const TcxPlan *b)
{
    if (!a || !b)
        return a != NULL;

    const double ratio =
        tcx_count_ratio(a->cost.of[TCX_OBJECTIVE_MADDS], b->cost.of[TCX_OBJECTIVE_MADDS]);

    return fabs(ratio - 1) > 1e-12 ? ratio < 1 : tcx_count_compare(fuss_of(a), fuss_of(b)) < 0;
}

/* Starts from the sizes of `from`, and cuts `first` before any other unless it is negative. */
static void try_from(Slicer *slicer, const TcxProblem *from, int first, TcxPlan **best)
{
    g_autoptr(GArray) cut = tcx_ids_new();

    slicer->work = 0;
    for (int index = 0; index < from->n_indices; index++) {
        set_chunk(slicer, index, from->indices[index].size);
        if (from->indices[index].size < size_of(slicer, index) || index == first)
            tcx_ids_add(cut, index);
    }
    while (first >= 0 && slicer->chunked.chunks[first] > 1 && !fits(slicer))
        halve(slicer, first);
    if (!shrink(slicer, cut))
        return;
    for (guint i = cut->len; i-- > 0;)
        relax(slicer, g_array_index(cut, int, i));
    limit_ragged(slicer);

    g_autoptr(TcxPlan) plan = tcx_loops_plan(&slicer->chunked, slicer->capacity.elements);

    if (tcx_sliced_is_better(plan, *best)) {
        g_clear_pointer(best, tcx_plan_unref);
        *best = g_steal_pointer(&plan);
    }
}

/* Finer slices can pay for themselves by leaving capacity to keep results, so a small problem is
 * also cut until all of those fit. */
TcxPlan *tcx_slice_order(TcxProblem *problem, const TcxPlan *order, TcxSliceLimit capacity)
{
    const gboolean small = (gint64)tcx_plan_n_steps(order) * problem->n_indices <= SMALL;
    g_auto(Slicer) slicer;
    TcxPlan *best = NULL;

    slicer_init(&slicer, problem, order, capacity);
    for (int keeps = 0; keeps <= small; keeps++) {
        slicer.most_kept = keeps ? INFINITY : 0;
        if (order->slice != problem)
            try_from(&slicer, order->slice, -1, &best);
        for (int first = -1; first < (small ? problem->n_indices : 0); first++)
            try_from(&slicer, problem, first, &best);
    }
    return best;
}

TcxPlan *tcx_slice_fully(TcxProblem *problem, const TcxPlan *order)
{
    g_auto(Slicer) slicer;

    slicer_init(&slicer, problem, order, (TcxSliceLimit){0, 0});
    cut_roughly(&slicer, 1);
    return tcx_loops_plan(&slicer.chunked, 0);
}
