#include "engine/lower/fusion.h"

#include "kernels/cpu/estimate.h"

/* A smaller intermediate stays near anyway. Two pieces share L2 with what flows in and out. */
#define LEAST_BYTES (2 << 20)
#define PIECE_BYTES (192 << 10)
#define MOST_PIECE_BYTES (1 << 20)

#define PIECES_PER_THREAD 4
#define MOST_STEPS 12

/* A piece is too small to fetch its successor, so each byte at its ends costs as much as so many.
 */
#define WAITING 2.5

/* Fusing must save this share of the time. It is tried from so many steps at most. */
#define LEAST_SAVING 0.1
#define MOST_TRIES 48

static double bytes_of_result(const TcxPlan *plan, int k)
{
    return tcx_count_to_double(tcx_problem_bytes(plan->problem, tcx_plan_step(plan, k)->size));
}

static gboolean is_shared(const TcxPlan *plan, const TcxFusion *fusion, int index)
{
    for (int k = fusion->first; k <= fusion->last; k++) {
        if (tcx_list_find(tcx_plan_step(plan, k)->result, index) < 0)
            return FALSE;
    }
    return TRUE;
}

/* The least stride that the index has in the large tensors at the two ends. */
static gint64 depth_of(const TcxLowering *lowering, const TcxFusion *fusion, int index)
{
    const TcxPlan *plan = lowering->plan;
    const TcxList operands = tcx_plan_step(plan, fusion->first)->operands;
    gint64 least = G_MAXINT64;

    for (int i = 0; i <= operands.n; i++) {
        const int operand =
            i < operands.n ? operands.at[i] : plan->problem->n_inputs + fusion->last;
        const TcxList held = tcx_plan_operand_indices(plan, operand);
        const gint64 stride = tcx_lowering_stride(lowering, operand, index);

        if (stride > 0 && tcx_problem_size(plan->problem, held.at, held.n).value * 8 > PIECE_BYTES)
            least = MIN(least, stride);
    }
    return least;
}

/* Cuts the outermost shared indices until the pieces are small. Returns whether they are. */
static gboolean cut(const TcxLowering *lowering, TcxFusion *fusion)
{
    const TcxList result = tcx_plan_step(lowering->plan, fusion->last)->result;
    guint64 used = 0;
    double bytes = 0;

    for (int k = fusion->first; k < fusion->last; k++)
        bytes = MAX(bytes, bytes_of_result(lowering->plan, k));
    fusion->n_pieces = 1;
    while (bytes > PIECE_BYTES) {
        gint64 deepest = 0;
        int place = -1;

        for (int i = 0; i < MIN(result.n, TCX_STEP_MAX_INDICES); i++) {
            const gint64 depth = !tcx_indices_have(used, i) && lowering->sizes[result.at[i]] > 1 &&
                                         is_shared(lowering->plan, fusion, result.at[i])
                                     ? depth_of(lowering, fusion, result.at[i])
                                     : 0;

            place = depth > deepest ? i : place;
            deepest = MAX(deepest, depth);
        }
        if (place < 0)
            break;

        const gint64 size = lowering->sizes[result.at[place]];
        gint64 chunk = MAX((gint64)((double)size * PIECE_BYTES / bytes), 1);

        while (size % chunk != 0)
            chunk--;
        used |= G_GUINT64_CONSTANT(1) << place;
        fusion->cuts[fusion->n_cuts++] = (TcxSlice){result.at[place], chunk};
        fusion->n_pieces *= size / chunk;
        bytes *= (double)chunk / (double)size;
    }
    fusion->piece_bytes = tcx_round_up((gint64)bytes + 1, TCX_ALIGNMENT);
    return bytes <= MOST_PIECE_BYTES;
}

/* One piece of a step. `far` gains the bytes that it moves in the tensors that are large but whose
 * pieces are not, which its own estimate knows nothing of. `jumps` may be NULL. */
static TcxStep *make_piece(const TcxLowering *lowering, const TcxFusion *fusion, int k, double *far,
                           gint64 *jumps)
{
    const TcxList operands = tcx_plan_step(lowering->plan, k)->operands;
    const int carried = k > fusion->first ? lowering->plan->problem->n_inputs + k - 1 : -1;
    g_autoptr(GArray) indices = tcx_lowering_indices(lowering, k);
    g_autofree TcxStep *whole = tcx_lowering_step(lowering, k);
    TcxStep *piece = tcx_step_copy(whole);

    for (const TcxSlice *one = fusion->cuts; one < fusion->cuts + fusion->n_cuts; one++)
        piece->sizes[tcx_list_find(tcx_ids_list(indices), one->index)] = one->chunk;
    piece->gapped = k == fusion->last;
    for (int tensor = 0; tensor <= operands.n; tensor++) {
        if (tensor < operands.n ? operands.at[tensor] == carried : k < fusion->last) {
            tcx_step_dense_strides(whole, tensor, piece->sizes, tcx_step_strides(piece, tensor));
            continue;
        }
        if (!tcx_step_is_far(piece, tensor))
            *far += WAITING * tcx_estimate_bytes(whole, tensor, piece->sizes);
        for (int i = 0; jumps && i < fusion->n_cuts; i++)
            jumps[tensor * fusion->n_cuts + i] =
                fusion->cuts[i].chunk * (gint64)tcx_dtype_size(piece->dtype) *
                tcx_step_stride(whole, tensor,
                                tcx_list_find(tcx_ids_list(indices), fusion->cuts[i].index));
    }
    return piece;
}

/* In cycles. */
static double cost_fused(const TcxLowering *lowering, const TcxFusion *fusion,
                         const TcxKernelOptions *options)
{
    double cycles = 0;
    double far = 0;

    for (int k = fusion->first; k <= fusion->last; k++) {
        g_autofree TcxStep *piece = make_piece(lowering, fusion, k, &far, NULL);

        cycles += tcx_schedule_cost(piece, options);
    }
    return (double)fusion->n_pieces *
           tcx_estimate_cycles((TcxLoad){.cycles = cycles, .bytes = far});
}

static double cost_whole(const TcxLowering *lowering, int k, const TcxKernelOptions *options)
{
    g_autofree TcxStep *step = tcx_lowering_step(lowering, k);

    return tcx_schedule_cost(step, options);
}

static gboolean passes_on(const TcxLowering *lowering, int k)
{
    return lowering->consumers[k] == k + 1 && bytes_of_result(lowering->plan, k) >= LEAST_BYTES &&
           tcx_plan_step(lowering->plan, k)->cost.of[TCX_OBJECTIVE_MADDS].value > 0 &&
           tcx_plan_step(lowering->plan, k + 1)->cost.of[TCX_OBJECTIVE_MADDS].value > 0;
}

/* The one from this step on that saves most, or NULL. */
static TcxFusion *find_from(const TcxLowering *lowering, int first, const TcxKernelOptions *options)
{
    double whole = cost_whole(lowering, first, options);
    double most = 0;
    TcxFusion best;

    for (int last = first + 1; last < first + MOST_STEPS && passes_on(lowering, last - 1); last++) {
        TcxFusion fusion = {.first = first, .last = last};

        if (!cut(lowering, &fusion) ||
            fusion.n_pieces < (gint64)PIECES_PER_THREAD * options->threads)
            break;
        whole += cost_whole(lowering, last, options);

        const double saving = whole - cost_fused(lowering, &fusion, options);

        if (saving > MAX(most, LEAST_SAVING * whole)) {
            most = saving;
            best = fusion;
        }
    }
    return most > 0 ? g_memdup2(&best, sizeof best) : NULL;
}

static void fusion_free(gpointer fusion)
{
    g_free(((TcxFusion *)fusion)->jumps);
    g_free(fusion);
}

GPtrArray *tcx_find_fusions(const TcxLowering *lowering, const TcxKernelOptions *options)
{
    GPtrArray *fusions = g_ptr_array_new_with_free_func(fusion_free);

    for (int k = 0, tries = 0; k < tcx_plan_n_steps(lowering->plan) && tries < MOST_TRIES; k++) {
        TcxFusion *fusion = passes_on(lowering, k) ? find_from(lowering, k, options) : NULL;

        tries += passes_on(lowering, k);
        if (fusion) {
            g_ptr_array_add(fusions, fusion);
            k = fusion->last;
        }
    }
    return fusions;
}

TcxFusion *tcx_fusion_of(const GPtrArray *fusions, int k)
{
    for (guint i = 0; fusions && i < fusions->len; i++) {
        TcxFusion *fusion = fusions->pdata[i];

        if (k >= fusion->first && k <= fusion->last)
            return fusion;
    }
    return NULL;
}

gsize tcx_fusion_prepare(TcxFusion *fusion, const TcxLowering *lowering, const TcxBackendOps *ops,
                         const TcxKernelOptions *options, TcxKernel **kernels)
{
    const double turns = (double)tcx_divide_up(fusion->n_pieces, options->threads);
    const TcxKernelOptions alone = {.threads = 1, .isa = options->isa};
    gsize most = 0;
    int before = 0;

    fusion->n_tensors = 1;
    for (int k = fusion->first; k <= fusion->last; k++)
        fusion->n_tensors += tcx_plan_step(lowering->plan, k)->operands.n;
    fusion->jumps = g_new0(gint64, (gsize)fusion->n_tensors * fusion->n_cuts);
    for (int k = fusion->first; k <= fusion->last; k++) {
        double far = 0;
        g_autofree TcxStep *piece =
            make_piece(lowering, fusion, k, &far, fusion->jumps + (gsize)before * fusion->n_cuts);
        TcxKernel *kernel = kernels[k] = ops->prepare(piece, &alone);

        kernel->load = (TcxLoad){turns * kernel->load.arithmetic, turns * kernel->load.cycles,
                                 turns * (kernel->load.bytes + far)};
        most = MAX(most, kernel->workspace);
        before += piece->n_operands;
    }
    fusion->thread_bytes = 2 * fusion->piece_bytes + most + tcx_fusion_table_bytes(fusion);
    return options->threads * fusion->thread_bytes;
}
