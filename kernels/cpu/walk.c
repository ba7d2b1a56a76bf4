#include "kernels/cpu/walk.h"

#include "kernels/cpu/blocking.h"

void tcx_walk_carve(TcxWalk *walk, TcxCarver *carver)
{
    const TcxSchedule *schedule = walk->schedule;
    const int counts[] = {schedule->n_row_operands,
                          schedule->step->n_operands - schedule->n_row_operands};

    for (TcxKey key = 0; key < TCX_KEY_RESULT; key++) {
        TcxSide *side = &walk->sides[key];
        const gint64 width = carver->lengths[TCX_ROLE_ROWS + key];

        side->operands = schedule->operands + (key == TCX_KEY_ROWS ? 0 : counts[0]);
        side->block = (TcxBlock){.views = tcx_carve(carver, counts[key], sizeof(TcxBlockView)),
                                 .n_views = counts[key]};
        for (int i = 0; i < counts[key]; i++) {
            gint64 *at = tcx_carve(carver, width + carver->lengths[TCX_ROLE_SUMS], sizeof(gint64));

            if (at) {
                side->block.views[i].kept.at = at;
                side->block.views[i].summed.at = at + width;
            }
        }
        walk->in_result[TCX_ROLE_ROWS + key].at = tcx_carve(carver, width, sizeof(gint64));
    }
    for (TcxKey key = 0; key < TCX_N_KEYS; key++)
        walk->lines[key] = tcx_carve(carver, schedule->lines[key], sizeof(gint64));
}

static void place(const TcxWalk *walk, TcxBox *box, int index, gint64 count)
{
    const gint64 length = walk->part->extent[index];
    const gint64 unit = walk->schedule->units[index];
    const gint64 start = box->numbers[index] == 0
                             ? 0
                             : box->begin[index] + box->extent[index] - walk->part->begin[index];

    box->begin[index] = walk->part->begin[index] + start;
    box->extent[index] =
        count == length ? 1 : tcx_piece_start(length, unit, count, box->numbers[index] + 1) - start;
}

/* The lines are those of the first box, which none is much shorter or longer than. */
static void list_lines(TcxWalk *walk, const TcxBox *box)
{
    const TcxSchedule *schedule = walk->schedule;

    for (TcxKey key = 0; key < TCX_N_KEYS; key++) {
        const int tensor = schedule->keys[key];
        const gboolean listed =
            schedule->lines[key] > 0 &&
            tcx_box_list_lines(schedule->step, tensor, box->extent, NULL) <= schedule->lines[key];

        walk->n_lines[key] =
            listed ? tcx_box_list_lines(schedule->step, tensor, box->extent, walk->lines[key]) : 0;
        walk->fetched_at[key] = -1;
        if (listed)
            walk->ahead = *box;
    }
}

void tcx_walk_begin(TcxWalk *walk, const TcxRole *nesting, TcxBox *box)
{
    walk->n_loops = 0;
    walk->unlisted = box->moved = TCX_ALL_ROLES;
    for (int level = 0; level < TCX_N_ROLES; level++) {
        const TcxIndexOrder *order = &walk->schedule->orders[nesting[level]];

        for (int i = 0; i < order->n; i++) {
            const int index = order->at[i];
            const gint64 count = tcx_count_boxes(walk->schedule, index, walk->part->extent[index]);

            box->numbers[index] = 0;
            place(walk, box, index, count);
            walk->loops[walk->n_loops].index = index;
            walk->loops[walk->n_loops].role = nesting[level];
            walk->loops[walk->n_loops].count = count;
            walk->n_loops += count > 1;
        }
    }
    list_lines(walk, box);
}

gboolean tcx_walk_advance(const TcxWalk *walk, TcxBox *box)
{
    box->moved = 0;
    for (int loop = 0; loop < walk->n_loops; loop++) {
        const int index = walk->loops[loop].index;
        const gboolean wraps = ++box->numbers[index] == walk->loops[loop].count;

        box->numbers[index] = wraps ? 0 : box->numbers[index];
        box->moved |= TCX_ROLE_BIT(walk->loops[loop].role);
        place(walk, box, index, walk->loops[loop].count);
        if (!wraps)
            return TRUE;
    }
    return FALSE;
}

gint64 tcx_walk_offset(const TcxWalk *walk, const TcxBox *box, int tensor)
{
    const TcxStep *step = walk->schedule->step;
    gint64 offset = 0;

    for (int index = 0; index < step->n_indices; index++)
        offset += box->begin[index] * tcx_step_stride(step, tensor, index);
    return offset * walk->schedule->element_size;
}

void tcx_walk_look_ahead(TcxWalk *walk, TcxFetch *fetches)
{
    const gboolean more = walk->n_lines[0] + walk->n_lines[1] + walk->n_lines[2] > 0 &&
                          tcx_walk_advance(walk, &walk->ahead);

    for (TcxKey key = 0; key < TCX_N_KEYS; key++) {
        const int tensor = walk->schedule->keys[key];
        const char *data = key == TCX_KEY_RESULT ? walk->result : walk->operands[tensor];
        const gint64 offset = more && walk->n_lines[key] > 0
                                  ? tcx_walk_offset(walk, &walk->ahead, tensor)
                                  : walk->fetched_at[key];

        fetches[key] = offset == walk->fetched_at[key]
                           ? (TcxFetch){0}
                           : (TcxFetch){data + offset, walk->lines[key], walk->n_lines[key]};
        walk->fetched_at[key] = offset;
    }
}

static gboolean takes_new_shape(TcxWalk *walk, const TcxBox *box, TcxRole role)
{
    const TcxIndexOrder *order = &walk->schedule->orders[role];
    gboolean differs = (walk->unlisted & TCX_ROLE_BIT(role)) != 0;

    for (int i = 0; box->moved & TCX_ROLE_BIT(role) && i < order->n; i++) {
        differs = differs || walk->listed[order->at[i]] != box->extent[order->at[i]];
        walk->listed[order->at[i]] = box->extent[order->at[i]];
    }
    return differs;
}

static void list_role(TcxWalk *walk, const TcxBox *box, TcxRole role)
{
    const TcxStep *step = walk->schedule->step;
    const TcxLaneOrder lanes = tcx_schedule_lanes(walk->schedule, role);
    const gint64 count = tcx_lanes_count(&lanes, box->extent);

    for (TcxKey key = 0; key < TCX_KEY_RESULT; key++) {
        TcxSide *side = &walk->sides[key];

        if (role != TCX_ROLE_SUMS && role != TCX_ROLE_ROWS + key)
            continue;
        *(role == TCX_ROLE_SUMS ? &side->block.n_summed : &side->block.n_kept) = count;
        for (int i = 0; i < side->block.n_views; i++)
            tcx_offsets_fill(role == TCX_ROLE_SUMS ? &side->block.views[i].summed
                                                   : &side->block.views[i].kept,
                             step, side->operands[i], &lanes, box->extent);
    }
    if (role != TCX_ROLE_SUMS)
        tcx_offsets_fill(&walk->in_result[role], step, step->n_operands, &lanes, box->extent);
}

guint tcx_walk_enter(TcxWalk *walk, const TcxBox *box)
{
    guint changed = 0;

    for (TcxRole role = 0; role < TCX_N_ROLES; role++) {
        if (!takes_new_shape(walk, box, role))
            continue;
        changed |= TCX_ROLE_BIT(role);
        if (role != TCX_ROLE_BATCH)
            list_role(walk, box, role);
    }
    walk->unlisted = 0;
    for (TcxSide *side = walk->sides; side < walk->sides + 2; side++) {
        for (int i = 0; i < side->block.n_views; i++)
            side->block.views[i].data = (const char *)walk->operands[side->operands[i]] +
                                        tcx_walk_offset(walk, box, side->operands[i]);
    }
    return changed;
}

gint64 tcx_walk_sum_number(const TcxWalk *walk, const TcxBox *box, gboolean *last)
{
    gint64 number = 0;

    *last = TRUE;
    for (int loop = walk->n_loops; loop-- > 0;) {
        if (walk->loops[loop].role != TCX_ROLE_SUMS)
            continue;
        number = number * walk->loops[loop].count + box->numbers[walk->loops[loop].index];
        *last &= box->numbers[walk->loops[loop].index] + 1 == walk->loops[loop].count;
    }
    return number;
}
