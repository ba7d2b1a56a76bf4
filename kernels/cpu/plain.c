/* Each element of the result by a plain loop over the summed indices: no packing, no tiles and
 * none of the tuned kernels' code, so that it can also be their reference. */
#include "kernels/number.h"
#include "kernels/openmp/threads.h"

#define CYCLES_PER_FACTOR 4.0

/* Below this many multiply-adds, waking threads costs more than it saves. */
#define LEAST_THREADED_WORK 50000

/* Terms are made this many at a time, an operand after another, which keeps the loops tight. */
#define LINE 64

typedef struct {
    TcxKernel kernel;
    TcxStep *step;
    int threads;
    int inner; /* the summed index of the innermost loop, or -1 */
    guint64 kept;
    gsize thread_bytes;
} Plain;

static TcxKernel *prepare(const TcxStep *step, const TcxKernelOptions *options)
{
    Plain *plain = g_new0(Plain, 1);

    plain->step = tcx_step_copy(step);
    plain->kept = tcx_step_indices(step, step->n_operands);
    plain->threads =
        tcx_step_length(step, G_MAXUINT64) < LEAST_THREADED_WORK ? 1 : options->threads;
    plain->inner = -1;
    for (int index = 0; index < step->n_indices; index++) {
        if (!tcx_indices_have(plain->kept, index) &&
            (plain->inner < 0 || step->sizes[index] >= step->sizes[plain->inner]))
            plain->inner = index;
    }
    plain->thread_bytes =
        tcx_round_up((gint64)sizeof(gint64) * (step->n_operands + 1), TCX_ALIGNMENT);
    plain->kernel.name = "loops";
    plain->kernel.load.cycles = CYCLES_PER_FACTOR * (double)tcx_step_length(step, G_MAXUINT64) *
                                step->n_operands * tcx_dtype_parts(step->dtype) / plain->threads;
    plain->kernel.workspace = plain->threads * plain->thread_bytes;
    return &plain->kernel;
}

static void release(TcxKernel *kernel)
{
    g_free(((Plain *)kernel)->step);
    g_free(kernel);
}

static void move(const TcxStep *step, int index, gint64 by, gint64 *digits, gint64 *offsets)
{
    digits[index] += by;
    for (int tensor = 0; tensor <= step->n_operands; tensor++)
        offsets[tensor] += by * tcx_step_stride(step, tensor, index);
}

/* Counts up in `indices`, the last fastest. Returns FALSE on coming back to all zeros. */
static gboolean advance(const TcxStep *step, guint64 indices, gint64 *digits, gint64 *offsets)
{
    for (int index = step->n_indices; index-- > 0;) {
        if (!tcx_indices_have(indices, index))
            continue;

        const gboolean wraps = digits[index] + 1 == step->sizes[index];

        move(step, index, wraps ? -digits[index] : 1, digits, offsets);
        if (!wraps)
            return TRUE;
    }
    return FALSE;
}

/* The terms of up to LINE positions, from `first` on. Inlined for each type, which keeps real data
 * in real arithmetic. */
static inline __attribute__((always_inline)) TcxNumber sum_terms(const Plain *plain, TcxDtype dtype,
                                                                 const void *const *operands,
                                                                 const gint64 *offsets,
                                                                 gint64 first, int count)
{
    const gboolean is_complex = tcx_dtype_is_complex(dtype);
    TcxNumber terms[LINE];
    double reals[LINE];
    TcxNumber sum = 0;

    for (int i = 0; i < plain->step->n_operands; i++) {
        const gint64 stride = plain->inner < 0 ? 0 : tcx_step_stride(plain->step, i, plain->inner);

        for (int k = 0; k < count; k++) {
            const TcxNumber factor =
                tcx_number_load(dtype, operands[i], offsets[i] + (first + k) * stride);

            if (is_complex)
                terms[k] = i == 0 ? factor : terms[k] * factor;
            else
                reals[k] = i == 0 ? creal(factor) : reals[k] * creal(factor);
            if (i == plain->step->n_operands - 1)
                sum += is_complex ? terms[k] : reals[k];
        }
    }
    return sum;
}

static TcxNumber sum_line(const Plain *plain, const void *const *operands, const gint64 *offsets)
{
    const TcxDtype dtype = plain->step->dtype;
    const gint64 length = plain->inner < 0 ? 1 : plain->step->sizes[plain->inner];
    TcxNumber sum = 0;

    for (gint64 first = 0; first < length; first += LINE) {
        const int count = (int)MIN(LINE, length - first);

        sum += dtype == TCX_F32 ? sum_terms(plain, TCX_F32, operands, offsets, first, count)
               : dtype == TCX_F64
                   ? sum_terms(plain, TCX_F64, operands, offsets, first, count)
                   : sum_terms(plain, dtype | TCX_C64, operands, offsets, first, count);
    }
    return sum;
}

static void run_elements(const Plain *plain, gint64 first, gint64 count,
                         const void *const *operands, void *result, gint64 *offsets)
{
    const TcxStep *step = plain->step;
    const guint64 outer =
        ~plain->kept & ~(plain->inner < 0 ? 0 : G_GUINT64_CONSTANT(1) << plain->inner);
    const gboolean has_terms = tcx_step_length(step, ~plain->kept) > 0;
    gint64 digits[TCX_STEP_MAX_INDICES] = {0};

    memset(offsets, 0, plain->thread_bytes);
    for (int index = step->n_indices; index-- > 0;) {
        if (tcx_indices_have(plain->kept, index)) {
            move(step, index, first % step->sizes[index], digits, offsets);
            first /= step->sizes[index];
        }
    }
    for (gint64 done = 0; done < count; done++) {
        TcxNumber sum =
            step->accumulate ? tcx_number_load(step->dtype, result, offsets[step->n_operands]) : 0;

        for (gboolean more = has_terms; more; more = advance(step, outer, digits, offsets))
            sum += sum_line(plain, operands, offsets);
        tcx_number_store(step->dtype, result, offsets[step->n_operands], sum);
        advance(step, plain->kept, digits, offsets);
    }
}

static void execute(const TcxKernel *kernel, const void *const *operands, void *result,
                    void *workspace)
{
    const Plain *plain = (const Plain *)kernel;
    const gint64 elements = tcx_step_length(plain->step, plain->kept);
    const gint64 share = tcx_divide_up(elements, plain->threads);

#pragma omp parallel for num_threads(plain->threads)
    for (int thread = 0; thread < plain->threads; thread++) {
        if (thread * share < elements)
            run_elements(plain, thread * share, MIN(share, elements - thread * share), operands,
                         result, (gint64 *)((char *)workspace + thread * plain->thread_bytes));
    }
}

const TcxBackendOps tcx_plain_ops = {
    .start = tcx_openmp_start,
    .prepare = prepare,
    .execute = execute,
    .release = release,
};
