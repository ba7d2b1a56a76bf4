#include "engine/plan/least-peak.h"

#include "engine/plan/construct.h"

#include <math.h>

/* Larger sizes are scaled down, so that their sums stay within a double's range. */
#define MOST_BITS 900

/* While they are sorted, a segment's hill is its fall to the valley, and its valley the rise from
 * the one before. The steepest fall goes first. */
static int compare_falls(gconstpointer a, gconstpointer b, gpointer data)
{
    const double one = ((const TcxSegment *)a)->hill;
    const double other = ((const TcxSegment *)b)->hill;

    return (one < other) - (one > other);
}

static int append(TcxSegment *row, int n, TcxSegment added, int *next)
{
    for (; n > 0 && (row[n - 1].hill <= added.hill || row[n - 1].valley >= added.valley); n--) {
        if (next)
            next[row[n - 1].last] = added.first;
        added.hill = MAX(added.hill, row[n - 1].hill);
        added.first = row[n - 1].first;
    }
    row[n] = added;
    return n + 1;
}

TcxTraversal tcx_traversal_join(const TcxTraversal *operands, int n_operands, double size, int step,
                                int *next, TcxSegment *room)
{
    int n_segments = 0;
    int n = 0;
    double level = 0;

    for (const TcxTraversal *operand = operands; operand < operands + n_operands; operand++) {
        for (const TcxSegment *at = operand->at; at && at < operand->at + operand->n; at++)
            room[n_segments++] = (TcxSegment){at->hill - at->valley,
                                              at->valley - (at > operand->at ? at[-1].valley : 0),
                                              at->first, at->last};
    }
    if (n_segments > 1)
        g_qsort_with_data(room, n_segments, sizeof *room, compare_falls, NULL);

    for (int i = 0; i < n_segments; i++) {
        level += room[i].valley;
        n = append(room, n, (TcxSegment){level + room[i].hill, level, room[i].first, room[i].last},
                   next);
    }
    return (TcxTraversal){room,
                          append(room, n, (TcxSegment){level + size, size, step, step}, next)};
}

gboolean tcx_traversal_is_within(TcxTraversal a, TcxTraversal b)
{
    int k = 0;

    for (int i = 0; i < a.n; i++) {
        while (k < b.n && b.at[k].valley < a.at[i].valley)
            k++;
        if (k == b.n || b.at[k].hill < a.at[i].hill)
            return FALSE;
    }
    return TRUE;
}

void tcx_plan_schedule(TcxPlan *plan)
{
    const int n_inputs = plan->problem->n_inputs;
    const int n_steps = tcx_plan_n_steps(plan);
    const double shift = tcx_count_log2(plan->cost.of[TCX_OBJECTIVE_PEAK]) - MOST_BITS;
    g_autofree TcxTraversal *traversals = g_new0(TcxTraversal, n_inputs + n_steps);
    g_autofree TcxTraversal *operands = g_new0(TcxTraversal, n_inputs);
    g_autofree int *next = g_new0(int, n_steps);
    g_autoptr(GArray) sequence = tcx_ids_new();

    for (int k = 0; k < n_steps; k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const double size =
            shift > 0 ? exp2(tcx_count_log2(step->size) - shift) : tcx_count_to_double(step->size);
        int room = 1;

        for (int i = 0; i < step->operands.n; i++) {
            operands[i] = traversals[step->operands.at[i]];
            room += operands[i].n;
        }
        traversals[n_inputs + k] =
            tcx_traversal_join(operands, step->operands.n, size, k, next, g_new(TcxSegment, room));
        for (int i = 0; i < step->operands.n; i++)
            g_free((gpointer)operands[i].at);
    }

    const TcxTraversal whole = traversals[n_inputs + n_steps - 1];

    for (int i = 0; i < whole.n; i++) {
        for (int k = whole.at[i].first; k != whole.at[i].last; k = next[k])
            tcx_ids_add(sequence, k);
        tcx_ids_add(sequence, whole.at[i].last);
    }
    g_free((gpointer)whole.at);
    tcx_plan_reorder(plan, tcx_ids_list(sequence));
}
