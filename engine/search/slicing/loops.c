#include "engine/search/slicing/loops.h"

#include "engine/plan/construct.h"

#include <math.h>

#define BISECTIONS 12

typedef struct {
    TcxSlice slice;
    double dependent; /* the work that changes with it */
} Loop;

/* By step: the greatest of `marks`, which is by index, over the inputs that it is made from. */
static void spread(const TcxChunkedOrder *chunked, const int *marks, int *reached)
{
    const TcxProblem *problem = chunked->problem;

    for (int k = 0; k < chunked->n_steps; k++) {
        const TcxList operands = tcx_plan_step(chunked->order, k)->operands;

        reached[k] = 0;
        for (const int *at = operands.at; at < operands.at + operands.n; at++) {
            if (*at >= problem->n_inputs)
                reached[k] = MAX(reached[k], reached[*at - problem->n_inputs]);
            for (int i = 0; *at < problem->n_inputs && i < problem->inputs[*at].n_indices; i++)
                reached[k] = MAX(reached[k], marks[problem->inputs[*at].indices[i]]);
        }
    }
}

static int compare_loops(gconstpointer a, gconstpointer b)
{
    const double one = ((const Loop *)a)->dependent;
    const double other = ((const Loop *)b)->dependent;

    return (one < other) - (one > other);
}

/* The index that most work depends on goes outermost, which leaves the most outside the others.
 * Beyond this many the sequence is left as it is: such a plan could never be run. */
#define MOST_SORTED 64

/* Fills `depths`, by step, with the level that it must have at least. */
static GArray *nest(const TcxChunkedOrder *chunked, int *depths)
{
    const TcxProblem *problem = chunked->problem;
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    g_autofree int *marks = g_new0(int, problem->n_indices + 1);
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(TcxSlice));

    for (int index = 0; index < problem->n_indices; index++) {
        Loop loop = {{index, chunked->chunks[index]}, 0};

        if (loop.slice.chunk == problem->indices[index].size)
            continue;
        if (loops->len < MOST_SORTED) {
            marks[index] = 1;
            spread(chunked, marks, depths);
            marks[index] = 0;
            for (int k = 0; k < chunked->n_steps; k++)
                loop.dependent += depths[k] ? exp2(chunked->works[k]) : 0;
        }
        g_array_append_val(loops, loop);
    }
    g_array_sort(loops, compare_loops);
    for (guint i = 0; i < loops->len; i++) {
        g_array_append_val(slices, g_array_index(loops, Loop, i).slice);
        marks[g_array_index(loops, Loop, i).slice.index] = (int)i + 1;
    }
    spread(chunked, marks, depths);
    return slices;
}

static void choose_levels(const TcxChunkedOrder *chunked, const int *depths, double most_kept,
                          int *levels)
{
    for (int k = chunked->n_steps - 1; k >= 0; k--)
        levels[k] = k == chunked->n_steps - 1 || chunked->sizes[k] <= most_kept
                        ? depths[k]
                        : levels[chunked->consumers[k]];
}

/* `levels` is NULL if all are the same. */
static double find_peak(const TcxChunkedOrder *chunked, const int *levels)
{
    g_autoptr(GArray) sequence = levels ? tcx_sort_by_level(levels, chunked->n_steps) : NULL;
    g_autofree double *freed = g_new0(double, chunked->n_steps);
    double alive = 0;
    double peak = 0;

    for (int place = 0; place < chunked->n_steps - 1; place++) {
        const int k = levels ? g_array_index(sequence, int, place) : place;

        alive += chunked->sizes[k];
        peak = MAX(peak, alive);
        alive -= freed[k];
        if (!levels || levels[k] == levels[chunked->consumers[k]])
            freed[chunked->consumers[k]] += chunked->sizes[k];
    }
    return tcx_count_to_double(tcx_problem_output_size(chunked->problem)) + peak;
}

double tcx_loops_peak(const TcxChunkedOrder *chunked, double most_kept)
{
    if (most_kept == 0)
        return find_peak(chunked, NULL);

    g_autofree int *depths = g_new0(int, chunked->n_steps);
    g_autofree int *levels = g_new0(int, chunked->n_steps);

    g_array_unref(nest(chunked, depths));
    choose_levels(chunked, depths, most_kept, levels);
    return find_peak(chunked, levels);
}

static void keep_most(const TcxChunkedOrder *chunked, const int *depths, double capacity,
                      int *levels)
{
    double fitting = -1; /* log2 of the most that is kept */
    double failing = log2(MAX(capacity, 1)) + 1;

    for (int i = 0; i < BISECTIONS; i++) {
        const double tried = i == 0 ? failing : (fitting + failing) / 2;

        choose_levels(chunked, depths, exp2(tried), levels);
        *(find_peak(chunked, levels) <= capacity ? &fitting : &failing) = tried;
        if (fitting == failing)
            break;
    }
    choose_levels(chunked, depths, exp2(fitting), levels);
}

TcxPlan *tcx_loops_plan(const TcxChunkedOrder *chunked, double capacity)
{
    const TcxPlan *order = chunked->order;
    g_autofree int *depths = g_new0(int, chunked->n_steps);
    g_autofree int *levels = g_new0(int, chunked->n_steps);
    g_autoptr(GArray) slices = nest(chunked, depths);
    TcxPlan *plan = tcx_plan_new(chunked->problem, order->moves, order->objective);

    keep_most(chunked, depths, capacity, levels);
    tcx_plan_set_slices(plan, (gconstpointer)slices->data, (int)slices->len);
    for (int k = 0; k < chunked->n_steps; k++)
        tcx_plan_add_step(plan, tcx_plan_step(order, k)->operands, tcx_plan_step(order, k)->summed,
                          k == chunked->n_steps - 1);
    tcx_plan_set_levels(plan, levels);
    return plan;
}
