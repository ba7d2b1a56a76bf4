#include "engine/run/slices.h"

void tcx_slices_begin(TcxSliceCursor *cursor, const TcxExecutable *executable, int share, int ways)
{
    gint64 count = 1;

    for (int loop = 0; loop < tcx_plan_n_sliced(executable->plan); loop++)
        count *= tcx_plan_loop_length(executable->plan, loop);
    cursor->executable = executable;
    cursor->begun = FALSE;
    cursor->number = count / ways * share + MIN(share, count % ways);
    cursor->end = cursor->number + count / ways + (share < count % ways);
}

gboolean tcx_slices_next(TcxSliceCursor *cursor)
{
    const TcxExecutable *executable = cursor->executable;
    const TcxPlan *plan = executable->plan;
    int unchanged = 0; /* the loops outside the outermost that moves on */

    if (cursor->number == cursor->end)
        return FALSE;

    gint64 rest = cursor->number++;

    cursor->shape = 0;
    for (int loop = tcx_plan_n_sliced(plan) - 1; loop >= 0; loop--) {
        const gint64 length = tcx_plan_loop_length(plan, loop);

        if (cursor->begun && cursor->rounds[loop] != rest % length)
            unchanged = loop;
        cursor->rounds[loop] = rest % length;
        rest /= length;
        if (cursor->rounds[loop] == length - 1)
            cursor->shape |= executable->short_shapes[loop];
    }
    cursor->first_step = 0;
    while (cursor->begun && tcx_plan_step(plan, cursor->first_step)->level <= unchanged)
        cursor->first_step++;
    cursor->begun = TRUE;
    return TRUE;
}

gint64 tcx_slices_offset(const TcxSliceCursor *cursor, int tensor)
{
    const int n_loops = tcx_plan_n_sliced(cursor->executable->plan);
    gint64 offset = 0;

    for (int loop = 0; loop < n_loops; loop++)
        offset += cursor->rounds[loop] * cursor->executable->chunk_bytes[tensor * n_loops + loop];
    return offset;
}

gint64 tcx_slices_elements(const TcxSliceCursor *cursor, int step)
{
    const TcxPlan *plan = cursor->executable->plan;
    gint64 elements = (gint64)tcx_plan_step(plan, step)->size.value;

    for (int loop = 0; loop < tcx_plan_n_sliced(plan); loop++) {
        const TcxSlice *slice = tcx_plan_slice(plan, loop);

        if (cursor->shape & cursor->executable->short_shapes[loop] &&
            tcx_list_find(tcx_plan_step(plan, step)->result, slice->index) >= 0)
            elements = elements / slice->chunk *
                       (plan->problem->indices[slice->index].size % slice->chunk);
    }
    return elements;
}
