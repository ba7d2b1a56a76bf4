#include "kernels/cuda/tiling.h"

#include "kernels/cpu/axes.h"

/* With fewer rows or columns than this, a tile would be nearly all padding. */
#define LEAST_SIDE 8

/* A sum is cut into parts until there are blocks enough for a large device, so long as each thread
 * or tile keeps this many terms and the parts' results stay this small. */
#define WANTED_BLOCKS 1024
#define LEAST_TERMS 128
#define MAX_PARTIAL_BYTES ((gint64)16 << 20)

/* Threads that read neighbouring elements share a memory transaction up to this many. */
#define WARP 32

typedef struct {
    int index; /* its holders are the row side; or -1 if all operands are */
    guint64 roles[TCX_CUDA_N_ROLES];
} Sides;

static gboolean is_on_rows(const TcxStep *step, int operand, int index)
{
    return index < 0 || tcx_step_stride(step, operand, index) != 0;
}

static Sides sides_by(const TcxStep *step, int index)
{
    const guint64 kept = tcx_step_indices(step, step->n_operands);
    guint64 on[2] = {0, 0};

    for (int operand = 0; operand < step->n_operands; operand++)
        on[!is_on_rows(step, operand, index)] |= tcx_step_indices(step, operand);
    return (Sides){index, {kept & on[0] & on[1], kept & ~on[1], kept & on[1] & ~on[0], ~kept}};
}

/* The parting whose shorter side is longest. */
static Sides best_sides(const TcxStep *step)
{
    Sides best = sides_by(step, -1);
    gint64 longest = LEAST_SIDE - 1;

    for (int index = 0; index < step->n_indices; index++) {
        const Sides sides = sides_by(step, index);
        const gint64 shorter = MIN(tcx_step_length(step, sides.roles[TCX_CUDA_ROWS]),
                                   tcx_step_length(step, sides.roles[TCX_CUDA_COLUMNS]));

        if (shorter > longest && tcx_step_length(step, sides.roles[TCX_CUDA_SUMS]) > 1) {
            longest = shorter;
            best = sides;
        }
    }
    return best;
}

static int largest_operand(const TcxStep *step)
{
    int largest = 0;

    for (int operand = 1; operand < step->n_operands; operand++) {
        if (tcx_step_elements(step, operand) > tcx_step_elements(step, largest))
            largest = operand;
    }
    return largest;
}

static void fill_table(TcxCudaTiling *tiling, const TcxStep *step, const TcxAxes *roles)
{
    const TcxCudaLaunch *launch = &tiling->launch;
    const int n = step->n_operands;

    tiling->table_bytes = sizeof(gint64) * ((gsize)(n + 2) * launch->n_axes + n);
    tiling->table = g_malloc0(tiling->table_bytes);
    for (int role = 0; role < TCX_CUDA_N_ROLES; role++) {
        for (int axis = 0; axis < roles[role].n; axis++) {
            gint64 *column = tiling->table + launch->first_axis[role] + axis;

            column[0] = roles[role].sizes[axis];
            for (int i = 0; i <= n; i++)
                column[(gsize)(i + 1) * launch->n_axes] =
                    tcx_axes_stride(&roles[role], i < n ? tiling->operands[i] : n, axis);
        }
    }
}

/* Threads go along the sum where memory does, or where the elements are too few to occupy them. */
static int choose_lanes(const TcxCudaLaunch *launch, gboolean sum_is_contiguous)
{
    int lanes = 1;

    while (lanes < TCX_CUDA_THREADS && lanes * (gint64)2 <= launch->length[TCX_CUDA_SUMS] &&
           ((sum_is_contiguous && lanes < WARP) ||
            lanes * launch->length[TCX_CUDA_ROWS] < TCX_CUDA_THREADS))
        lanes *= 2;
    return lanes;
}

static gint64 choose_parts(const TcxCudaLaunch *launch, gsize element, gint64 room)
{
    const gint64 *length = launch->length;
    const gint64 blocks =
        launch->lanes > 0
            ? tcx_divide_up(length[TCX_CUDA_ROWS], TCX_CUDA_THREADS / launch->lanes)
            : tcx_divide_up(length[TCX_CUDA_ROWS], TCX_CUDA_TILE) *
                  tcx_divide_up(length[TCX_CUDA_COLUMNS], TCX_CUDA_TILE) * length[TCX_CUDA_BATCH];
    const gint64 by_terms = length[TCX_CUDA_SUMS] / LEAST_TERMS / MAX(launch->lanes, 1);
    const gint64 by_room =
        MIN(room, MAX_PARTIAL_BYTES) / (gint64)element / MAX(launch->part_stride, 1);
    const gint64 allowed = MIN(by_terms, by_room);

    return CLAMP(WANTED_BLOCKS / MAX(blocks, 1), 1, MAX(allowed, 1));
}

void tcx_cuda_tiling_init(TcxCudaTiling *tiling, const TcxStep *step, gboolean tiles, gint64 room)
{
    const Sides sides = tiles ? best_sides(step) : sides_by(step, -1);
    const int largest = largest_operand(step);
    TcxCudaLaunch *launch = &tiling->launch;
    TcxAxes roles[TCX_CUDA_N_ROLES];
    int n_columns = 0;

    *launch = (TcxCudaLaunch){.type = tcx_cuda_type(step->dtype), .n_operands = step->n_operands};
    tiling->operands = g_new0(int, step->n_operands);
    for (int operand = 0; operand < step->n_operands; operand++)
        tiling->operands[is_on_rows(step, operand, sides.index) ? launch->n_row_operands++
                                                                : step->n_operands - ++n_columns] =
            operand;
    for (int role = 0; role < TCX_CUDA_N_ROLES; role++) {
        tcx_axes_init(&roles[role], step, sides.roles[role],
                      role == TCX_CUDA_SUMS ? largest : step->n_operands);
        launch->length[role] = roles[role].length;
        launch->first_axis[role + 1] = launch->n_axes += roles[role].n;
    }
    fill_table(tiling, step, roles);
    if (sides.index < 0)
        launch->lanes =
            choose_lanes(launch, tcx_axes_inner_stride(&roles[TCX_CUDA_SUMS], largest) == 1);
    launch->part_stride = tcx_step_elements(step, step->n_operands);
    launch->parts = step->gapped ? 1 : choose_parts(launch, tcx_dtype_size(step->dtype), room);
    launch->accumulate = step->accumulate && launch->parts == 1;
    for (int role = 0; role < TCX_CUDA_N_ROLES; role++)
        tcx_axes_clear(&roles[role]);
}

void tcx_cuda_tiling_init_join(TcxCudaTiling *tiling, const TcxCudaTiling *parts,
                               const TcxStep *whole)
{
    g_autofree TcxStep *step = tcx_step_new(whole->dtype, 1, 2);

    step->sizes[0] = tcx_step_strides(step, 0)[1] = parts->launch.part_stride;
    step->sizes[1] = parts->launch.parts;
    tcx_step_strides(step, 0)[0] = tcx_step_strides(step, 1)[0] = 1;
    step->accumulate = whole->accumulate;
    tcx_cuda_tiling_init(tiling, step, FALSE, 0);
}

void tcx_cuda_tiling_clear(TcxCudaTiling *tiling)
{
    g_clear_pointer(&tiling->operands, g_free);
    g_clear_pointer(&tiling->table, g_free);
}
