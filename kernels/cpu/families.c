#include "kernels/cpu/families.h"

#include "kernels/cpu/blocking.h"

static const TcxRole sums_inside[] = {TCX_ROLE_SUMS, TCX_ROLE_ROWS, TCX_ROLE_COLUMNS,
                                      TCX_ROLE_BATCH};

static void run_loops(TcxWalk *walk, TcxCarver *carver)
{
    const TcxSchedule *schedule = walk->schedule;
    const TcxMicro *micro = schedule->micro;
    TcxBlock *block = &walk->sides[TCX_KEY_ROWS].block;
    const TcxOffsets *places = &walk->in_result[TCX_ROLE_ROWS];
    const gboolean along_kept = schedule->family == TCX_FAMILY_ALONG_KEPT;
    /* Kept in double for f32 too, where a long sum would otherwise stop growing. */
    _Alignas(TCX_ALIGNMENT) double totals[2 * TCX_LINE];
    TcxBox box;

    if (!carver->memory)
        return;
    tcx_walk_begin(walk, sums_inside, &box);
    do {
        gboolean last = FALSE;
        const gboolean first = tcx_walk_sum_number(walk, &box, &last) == 0;
        void *result = walk->result + tcx_walk_offset(walk, &box, schedule->keys[TCX_KEY_RESULT]);

        tcx_walk_enter(walk, &box);
        tcx_walk_look_ahead(walk, block->fetches);
        if (along_kept && first && last) {
            micro->map(block, result, places, walk->part->accumulate);
            continue;
        }
        if (first)
            memset(totals, 0, block->n_kept * micro->parts * sizeof(double));
        (along_kept ? micro->sum_along_kept : micro->sum_along_summed)(block, totals);
        if (last)
            micro->store(totals, block->n_kept, result, places, walk->part->accumulate);
    } while (tcx_walk_advance(walk, &box));
}

static void run_tiny(TcxWalk *walk, TcxCarver *carver)
{
    const TcxSchedule *schedule = walk->schedule;
    const TcxLaneOrder lanes = tcx_schedule_lanes(schedule, TCX_ROLE_BATCH);
    TcxTinyBatch batch = {.sides = {&walk->sides[0].block, &walk->sides[1].block},
                          .row_at = walk->in_result[TCX_ROLE_ROWS].at,
                          .column_at = walk->in_result[TCX_ROLE_COLUMNS].at};
    TcxOffsets offsets[TCX_N_KEYS];
    TcxBox box;

    for (TcxKey key = 0; key < TCX_N_KEYS; key++) {
        batch.batch_at[key] = offsets[key].at =
            tcx_carve(carver, carver->lengths[TCX_ROLE_BATCH], sizeof(gint64));
        batch.spans[key] = tcx_schedule_span(schedule, schedule->keys[key]);
    }
    if (!carver->memory)
        return;
    batch.accumulate = walk->part->accumulate;
    tcx_walk_begin(walk, sums_inside, &box);
    do {
        const guint changed = tcx_walk_enter(walk, &box);

        for (TcxKey key = 0; changed && key < TCX_N_KEYS; key++)
            tcx_offsets_fill(&offsets[key], schedule->step, schedule->keys[key], &lanes,
                             box.extent);
        batch.n_batch = tcx_lanes_count(&lanes, box.extent);
        batch.operands[0] = batch.sides[0]->views->data;
        batch.operands[1] = batch.sides[1]->views->data;
        batch.result = walk->result + tcx_walk_offset(walk, &box, schedule->keys[TCX_KEY_RESULT]);
        schedule->micro->multiply_batch(&batch);
    } while (tcx_walk_advance(walk, &box));
}

static gsize run(TcxWalk *walk, void *workspace)
{
    static void (*const families[TCX_N_FAMILIES])(TcxWalk *, TcxCarver *) = {
        [TCX_FAMILY_PRODUCT] = tcx_product_run,
        [TCX_FAMILY_TINY] = run_tiny,
        [TCX_FAMILY_ALONG_KEPT] = run_loops,
        [TCX_FAMILY_ALONG_SUMMED] = run_loops,
    };
    TcxCarver carver = {.memory = workspace};

    memcpy(carver.lengths, walk->schedule->lengths, sizeof carver.lengths);
    tcx_walk_carve(walk, &carver);
    families[walk->schedule->family](walk, &carver);
    return carver.used;
}

gsize tcx_family_workspace(TcxSchedule *schedule)
{
    gint64 extents[TCX_STEP_MAX_INDICES];
    TcxWalk walk = {.schedule = schedule};

    tcx_longest_box(schedule, extents);
    for (TcxRole role = 0; role < TCX_N_ROLES; role++) {
        const TcxLaneOrder lanes = tcx_schedule_lanes(schedule, role);

        schedule->lengths[role] = tcx_lanes_count(&lanes, extents);
    }
    for (TcxKey key = 0; key < TCX_N_KEYS; key++)
        schedule->lines[key] =
            schedule->fetches[key]
                ? tcx_box_list_lines(schedule->step, schedule->keys[key], extents, NULL)
                : 0;
    return run(&walk, NULL);
}

void tcx_family_run(const TcxSchedule *schedule, const TcxPart *part, const void *const *operands,
                    void *result, void *workspace)
{
    TcxWalk walk;

    g_assert(workspace != NULL);
    walk.schedule = schedule;
    walk.part = part;
    walk.operands = operands;
    walk.result = result;
    run(&walk, workspace);
}
