#include "kernels/cpu/schedule.h"

#include "kernels/cpu/choose.h"
#include "kernels/cpu/nest.h"

/* Where parts are handed out on demand, there are this many for each thread. */
#define PARTS_PER_THREAD 4

/* Short of room, a block is never made shallower than this. */
#define LEAST_DEPTH 16

static const char *const family_names[TCX_N_FAMILIES] = {"zero", "matmul", "map", "reduce"};

gint64 tcx_schedule_unit(const TcxSchedule *schedule, TcxRole role)
{
    if (schedule->family != TCX_FAMILY_MATMUL)
        return 1;
    if (role == TCX_ROLE_ROWS)
        return schedule->micro->tile_rows;
    return role == TCX_ROLE_COLUMNS ? schedule->micro->tile_columns : 1;
}

gint64 tcx_schedule_part_length(const TcxSchedule *schedule, TcxRole role)
{
    gint64 length = schedule->axes[role].length;
    gint64 unit = tcx_schedule_unit(schedule, role);

    return MIN(length, tcx_divide_up(tcx_divide_up(length, unit), schedule->cuts[role]) * unit);
}

/* Equal blocks, so that the last is not a sliver. */
static gint64 block_length(const TcxSchedule *schedule, TcxRole role)
{
    const TcxMicro *micro = schedule->micro;
    const gint64 limits[TCX_N_ROLES] = {1, micro->block_rows, micro->block_columns,
                                        micro->block_depth};
    gint64 length = tcx_schedule_part_length(schedule, role);

    if (schedule->family != TCX_FAMILY_MATMUL)
        return MIN(length, TCX_LINE);
    return tcx_round_up(tcx_divide_up(length, tcx_divide_up(length, limits[role])),
                        tcx_schedule_unit(schedule, role));
}

/* Where the sum is cut, every cut but the first adds into a result of its own. */
static gsize partial_offset(const TcxSchedule *schedule, int cut)
{
    gint64 bytes = schedule->result_elements * (gint64)schedule->element_size;

    return schedule->n_threads * schedule->thread_bytes +
           (gsize)(cut - 1) * tcx_round_up(bytes, TCX_ALIGNMENT);
}

static void measure_workspace(TcxSchedule *schedule)
{
    schedule->thread_bytes = tcx_nest_workspace(schedule);
    schedule->kernel.workspace = partial_offset(schedule, schedule->cuts[TCX_ROLE_SUMS]);
}

static void share_out(TcxSchedule *schedule, const TcxKernelOptions *options, int most_sums)
{
    schedule->n_parts = 1;
    for (TcxRole role = 0; role < TCX_N_ROLES; role++)
        schedule->cuts[role] = 1;
    tcx_choose_cuts(schedule,
                    options->threads *
                        (options->handout == TCX_HANDOUT_STATIC ? 1 : PARTS_PER_THREAD),
                    most_sums);
    for (TcxRole role = 0; role < TCX_N_ROLES; role++) {
        schedule->n_parts *= schedule->cuts[role];
        schedule->block[role] = block_length(schedule, role);
    }
    schedule->n_threads = MIN(schedule->n_parts, options->threads);
    measure_workspace(schedule);
}

/* Halves the longest block that can be. */
static gboolean shrink_block(TcxSchedule *schedule)
{
    TcxRole longest = TCX_ROLE_BATCH;

    for (TcxRole role = TCX_ROLE_ROWS; schedule->family == TCX_FAMILY_MATMUL && role < TCX_N_ROLES;
         role++) {
        const gint64 least =
            role == TCX_ROLE_SUMS ? LEAST_DEPTH : tcx_schedule_unit(schedule, role);

        if (schedule->block[role] > MAX(least, schedule->block[longest]))
            longest = role;
    }
    if (longest == TCX_ROLE_BATCH)
        return FALSE;
    schedule->block[longest] =
        tcx_round_up(schedule->block[longest] / 2, tcx_schedule_unit(schedule, longest));
    measure_workspace(schedule);
    return TRUE;
}

static gboolean lacks_room(const TcxSchedule *schedule, const TcxKernelOptions *options)
{
    return options->room > 0 && schedule->kernel.workspace > (gsize)options->room;
}

TcxKernel *tcx_schedule_prepare(const TcxStep *step, const TcxKernelOptions *options)
{
    TcxSchedule *schedule = g_new0(TcxSchedule, 1);

    schedule->micro = tcx_isa_micro(options->isa, step->dtype);
    schedule->element_size = tcx_dtype_size(step->dtype);
    schedule->result_elements = tcx_step_elements(step, step->n_operands);
    schedule->n_operands = step->n_operands;
    schedule->accumulate = step->accumulate;
    schedule->gapped = step->gapped;
    schedule->handout = options->handout;
    schedule->n_parts = 1;
    tcx_choose_family(schedule, step);
    schedule->kernel.name = family_names[schedule->family];
    if (schedule->family == TCX_FAMILY_ZERO)
        return &schedule->kernel;

    share_out(schedule, options, options->threads);
    if (lacks_room(schedule, options))
        share_out(schedule, options, 1);
    while (lacks_room(schedule, options) && shrink_block(schedule))
        continue;
    return &schedule->kernel;
}

gsize tcx_schedule_most_workspace(const TcxStep *step, const TcxKernelOptions *options)
{
    const TcxMicro *micro = tcx_isa_micro(options->isa, step->dtype);
    const guint64 kept = tcx_step_indices(step, step->n_operands);
    const gint64 across = tcx_step_length(step, kept);
    const gint64 depth = tcx_step_length(step, ~kept);
    /* Each side is given every operand, and blocks that serve the loop families too. */
    TcxSchedule largest = {
        .family = TCX_FAMILY_MATMUL,
        .micro = micro,
        .element_size = tcx_dtype_size(step->dtype),
        .n_operands = 2 * step->n_operands,
        .n_row_operands = step->n_operands,
        .block[TCX_ROLE_ROWS] = tcx_round_up(MIN(across, micro->block_rows), micro->tile_rows),
        .block[TCX_ROLE_COLUMNS] =
            tcx_round_up(MIN(across, micro->block_columns), micro->tile_columns),
        .block[TCX_ROLE_SUMS] = MIN(depth, micro->block_depth),
    };

    const gsize lines = sizeof(gint64) * TCX_LINE * step->n_operands;
    const gsize unshrunk = options->threads * (tcx_nest_workspace(&largest) + lines);

    if (options->room == 0)
        return unshrunk;
    largest.block[TCX_ROLE_ROWS] = tcx_round_up(TCX_LINE, micro->tile_rows);
    largest.block[TCX_ROLE_COLUMNS] = micro->tile_columns;
    largest.block[TCX_ROLE_SUMS] = LEAST_DEPTH;

    const gsize shrunk = options->threads * (tcx_nest_workspace(&largest) + lines);

    return MIN(unshrunk, MAX(shrunk, (gsize)options->room));
}

void tcx_schedule_release(TcxKernel *kernel)
{
    TcxSchedule *schedule = (TcxSchedule *)kernel;

    for (TcxRole role = 0; role < TCX_N_ROLES; role++)
        tcx_axes_clear(&schedule->axes[role]);
    g_free(schedule->operands);
    g_free(schedule);
}

static gint64 cut_position(const TcxSchedule *schedule, TcxRole role, int cut)
{
    gint64 length = schedule->axes[role].length;
    gint64 unit = tcx_schedule_unit(schedule, role);
    gint64 units = tcx_divide_up(length, unit);
    int cuts = schedule->cuts[role];

    return MIN(length, (units / cuts * cut + MIN(cut, units % cuts)) * unit);
}

void tcx_schedule_run_part(const TcxSchedule *schedule, int part, int thread,
                           const void *const *operands, void *result, void *workspace)
{
    if (schedule->family == TCX_FAMILY_ZERO) {
        memset(result, 0, schedule->result_elements * schedule->element_size);
        return;
    }

    TcxPart range = {.accumulate = schedule->accumulate};
    int rest = part;

    for (TcxRole role = 0; role < TCX_N_ROLES; role++) {
        int cut = rest % schedule->cuts[role];

        rest /= schedule->cuts[role];
        range.begin[role] = cut_position(schedule, role, cut);
        range.end[role] = cut_position(schedule, role, cut + 1);
        if (role == TCX_ROLE_SUMS && cut > 0) {
            result = (char *)workspace + partial_offset(schedule, cut);
            range.accumulate = FALSE;
        }
    }
    tcx_nest_run(schedule, &range, operands, result,
                 (char *)workspace + thread * schedule->thread_bytes);
}

void tcx_schedule_finish(const TcxSchedule *schedule, void *result, void *workspace)
{
    for (int cut = 1; cut < schedule->cuts[TCX_ROLE_SUMS]; cut++)
        schedule->micro->combine((TcxLine){result, 1}, (TcxLine){result, 1}, 1,
                                 (TcxLine){(char *)workspace + partial_offset(schedule, cut), 1},
                                 schedule->result_elements);
}

void tcx_schedule_execute(const TcxKernel *kernel, const void *const *operands, void *result,
                          void *workspace)
{
    const TcxSchedule *schedule = (const TcxSchedule *)kernel;

    for (int part = 0; part < schedule->n_parts; part++)
        tcx_schedule_run_part(schedule, part, 0, operands, result, workspace);
    tcx_schedule_finish(schedule, result, workspace);
}
