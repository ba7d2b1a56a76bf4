#include "kernels/cpu/nest.h"

/* One side of the product. The loop families have every operand on the row side. */
typedef struct {
    TcxRole role;
    const int *operands;
    TcxBlock block;
    void *packed;
} Side;

typedef struct {
    const TcxSchedule *schedule;
    const TcxPart *part;
    Side rows;
    Side columns;
    TcxTarget target;
} Nest;

/* Hands out pieces of the workspace, or with no memory only adds them up. */
typedef struct {
    char *memory;
    gsize used;
} Carver;

static void *carve(Carver *carver, gint64 count, gsize size)
{
    void *piece = carver->memory ? carver->memory + carver->used : NULL;

    carver->used += tcx_round_up(count * (gint64)size, TCX_ALIGNMENT);
    return piece;
}

static Side carve_side(Carver *carver, const TcxSchedule *schedule, TcxRole role, int first, int n)
{
    const gint64 width = schedule->block[role];
    const gint64 depth = schedule->block[TCX_ROLE_SUMS];
    Side side = {role, schedule->operands + first, {.n_views = n}, NULL};

    side.block.views = carve(carver, n, sizeof(TcxBlockView));
    for (int i = 0; i < n; i++) {
        TcxBlockView view = {0};

        view.kept.at = carve(carver, width, sizeof(gint64));
        view.summed.at = carve(carver, depth, sizeof(gint64));
        if (side.block.views)
            side.block.views[i] = view;
    }
    if (schedule->family == TCX_FAMILY_MATMUL)
        side.packed =
            carve(carver, width * depth * (role == TCX_ROLE_COLUMNS ? schedule->micro->parts : 1),
                  schedule->element_size);
    return side;
}

static Nest carve_nest(Carver *carver, const TcxSchedule *schedule)
{
    const int n_rows = schedule->n_row_operands;
    Nest nest = {.schedule = schedule};

    nest.rows = carve_side(carver, schedule, TCX_ROLE_ROWS, 0, n_rows);
    nest.columns =
        carve_side(carver, schedule, TCX_ROLE_COLUMNS, n_rows, schedule->n_operands - n_rows);
    nest.target.rows.at = carve(carver, schedule->block[TCX_ROLE_ROWS], sizeof(gint64));
    nest.target.columns.at = carve(carver, schedule->block[TCX_ROLE_COLUMNS], sizeof(gint64));
    return nest;
}

gsize tcx_nest_workspace(const TcxSchedule *schedule)
{
    Carver carver = {NULL, 0};

    carve_nest(&carver, schedule);
    return carver.used;
}

static gint64 block_at(const Nest *nest, TcxRole role, gint64 first)
{
    return MIN(nest->schedule->block[role], nest->part->end[role] - first);
}

/* Moves a side, and the result with it, to the block of kept positions that starts at `first`. */
static gint64 locate_kept(const Nest *nest, Side *side, gint64 first, TcxOffsets *in_result)
{
    const TcxAxes *axes = &nest->schedule->axes[side->role];
    const gint64 count = block_at(nest, side->role, first);

    side->block.n_kept = count;
    for (int i = 0; i < side->block.n_views; i++)
        tcx_axes_locate(axes, side->operands[i], first, count, &side->block.views[i].kept);
    tcx_axes_locate(axes, nest->schedule->n_operands, first, count, in_result);
    return count;
}

static gint64 locate_summed(const Nest *nest, Side *side, gint64 first)
{
    const TcxAxes *axes = &nest->schedule->axes[TCX_ROLE_SUMS];
    const gint64 count = block_at(nest, TCX_ROLE_SUMS, first);

    side->block.n_summed = count;
    for (int i = 0; i < side->block.n_views; i++)
        tcx_axes_locate(axes, side->operands[i], first, count, &side->block.views[i].summed);
    return count;
}

static gsize batch_offset(const Nest *nest, int tensor, gint64 batch)
{
    const TcxSchedule *schedule = nest->schedule;

    return tcx_axes_offset(&schedule->axes[TCX_ROLE_BATCH], tensor, batch) * schedule->element_size;
}

static void locate_batch(const Nest *nest, Side *side, const void *const *operands, gint64 batch)
{
    for (int i = 0; i < side->block.n_views; i++) {
        int operand = side->operands[i];

        side->block.views[i].data =
            (const char *)operands[operand] + batch_offset(nest, operand, batch);
    }
}

static void run_matmul(Nest *nest)
{
    const TcxMicro *micro = nest->schedule->micro;
    const gint64 *begin = nest->part->begin;
    const gint64 *end = nest->part->end;
    TcxTarget *target = &nest->target;

    for (gint64 row = begin[TCX_ROLE_ROWS]; row < end[TCX_ROLE_ROWS]; row += target->n_rows) {
        target->n_rows = locate_kept(nest, &nest->rows, row, &target->rows);

        for (gint64 k = begin[TCX_ROLE_SUMS]; k < end[TCX_ROLE_SUMS];) {
            gint64 depth = locate_summed(nest, &nest->rows, k);

            locate_summed(nest, &nest->columns, k);
            micro->pack_rows(&nest->rows.block, nest->rows.packed);
            target->accumulate = nest->part->accumulate || k > begin[TCX_ROLE_SUMS];

            for (gint64 column = begin[TCX_ROLE_COLUMNS]; column < end[TCX_ROLE_COLUMNS];
                 column += target->n_columns) {
                target->n_columns = locate_kept(nest, &nest->columns, column, &target->columns);
                micro->pack_columns(&nest->columns.block, nest->columns.packed);
                micro->multiply(nest->rows.packed, nest->columns.packed, depth, target);
                tcx_kernel_pause(&nest->schedule->kernel);
            }
            k += depth;
        }
    }
}

static void run_loops(Nest *nest)
{
    const TcxMicro *micro = nest->schedule->micro;
    const gint64 *begin = nest->part->begin;
    const gint64 *end = nest->part->end;
    TcxTarget *target = &nest->target;
    /* Kept in double for f32 too, where a long sum would otherwise stop growing. */
    _Alignas(TCX_ALIGNMENT) double totals[2 * TCX_LINE];

    target->accumulate = nest->part->accumulate;

    for (gint64 row = begin[TCX_ROLE_ROWS]; row < end[TCX_ROLE_ROWS]; row += target->n_rows) {
        target->n_rows = locate_kept(nest, &nest->rows, row, &target->rows);
        memset(totals, 0, target->n_rows * micro->parts * sizeof(double));

        for (gint64 k = begin[TCX_ROLE_SUMS]; k < end[TCX_ROLE_SUMS];) {
            k += locate_summed(nest, &nest->rows, k);
            if (nest->schedule->family == TCX_FAMILY_ALONG_KEPT)
                micro->sum_along_kept(&nest->rows.block, totals);
            else
                micro->sum_along_summed(&nest->rows.block, totals);
        }
        micro->store(totals, target);
    }
}

void tcx_nest_run(const TcxSchedule *schedule, const TcxPart *part, const void *const *operands,
                  void *result, void *workspace)
{
    g_assert(workspace != NULL);

    Carver carver = {workspace, 0};
    Nest nest = carve_nest(&carver, schedule);

    nest.part = part;
    for (gint64 batch = part->begin[TCX_ROLE_BATCH]; batch < part->end[TCX_ROLE_BATCH]; batch++) {
        locate_batch(&nest, &nest.rows, operands, batch);
        locate_batch(&nest, &nest.columns, operands, batch);
        nest.target.data = (char *)result + batch_offset(&nest, schedule->n_operands, batch);
        if (schedule->family == TCX_FAMILY_MATMUL)
            run_matmul(&nest);
        else
            run_loops(&nest);
    }
}
