/* Square matrix products on the simd and openmp back ends beside OpenBLAS, interleaved. */
#include "engine/problem/settings.h"
#include "kernels/backend.h"
#include "kernels/number.h"
#include "tests/support/steps.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ROUNDS 21
#define HUGE_PAGE ((gsize)2 << 20)

typedef enum {
    PEER,
    SIMD,
    OPENMP,
    N_CONTENDERS,
} Contender;

/* Every contender gets huge pages, as numpy's arrays and the worker's do. */
static void *huge_new(gsize bytes)
{
    void *memory = g_aligned_alloc(1, bytes, HUGE_PAGE);

    madvise(memory, bytes, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

static void run_peer(TcxDtype dtype, int n, const void *const *operands, void *result)
{
    if (dtype == TCX_F32)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, operands[0], n,
                    operands[1], n, 0, result, n);
    else if (dtype == TCX_C64)
        cblas_cgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, (float[]){1, 0},
                    operands[0], n, operands[1], n, (float[]){0, 0}, result, n);
    else if (dtype == TCX_C128)
        cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, (double[]){1, 0},
                    operands[0], n, operands[1], n, (double[]){0, 0}, result, n);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, operands[0], n,
                    operands[1], n, 0, result, n);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

static void check(TcxDtype dtype, gint64 count, const void *got, const void *want)
{
    for (gint64 i = 0; i < count; i++) {
        double difference = cabs(tcx_number_load(dtype, got, i) - tcx_number_load(dtype, want, i));

        if (!(difference < (tcx_dtype_is_double(dtype) ? 1e-11 : 1e-3)))
            g_error("element %" G_GINT64_FORMAT " differs from OpenBLAS by %g", i, difference);
    }
}

static void measure(TcxDtype dtype, int n, TcxIsa isa)
{
    const TcxBackendOps *ops[N_CONTENDERS] = {[SIMD] = &tcx_simd_ops, [OPENMP] = &tcx_openmp_ops};
    g_autoptr(GRand) rand = g_rand_new_with_seed(n);
    gint64 elements[3];
    g_autofree TcxStep *step = steps_from_einsum("ab,bc->ac", (gint64[]){n, n, n}, dtype, elements);
    const gsize bytes = elements[0] * tcx_dtype_size(dtype);
    void *operands[2];
    void *results[N_CONTENDERS];
    void *workspaces[N_CONTENDERS] = {NULL};
    TcxKernel *kernels[N_CONTENDERS] = {NULL};
    double seconds[N_CONTENDERS][ROUNDS];
    double of_peer[ROUNDS];
    double speed_up[ROUNDS];

    for (int i = 0; i < 2; i++) {
        void *values = steps_random_array(rand, dtype, elements[i]);

        operands[i] = memcpy(huge_new(bytes), values, bytes);
        g_aligned_free(values);
    }
    for (Contender c = 0; c < N_CONTENDERS; c++) {
        results[c] = huge_new(bytes);
        if (c != PEER) {
            kernels[c] =
                ops[c]->prepare(step, &(TcxKernelOptions){c == OPENMP ? 2 : 1, isa, 0, 0, 0});
            workspaces[c] = huge_new(kernels[c]->workspace);
        }
    }

    for (int round = 0; round < ROUNDS; round++) {
        for (Contender c = 0; c < N_CONTENDERS; c++) {
            gint64 start = g_get_monotonic_time();

            if (c == PEER)
                run_peer(dtype, n, (const void **)operands, results[c]);
            else
                ops[c]->execute(kernels[c], (const void **)operands, results[c], workspaces[c]);
            seconds[c][round] = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        }
        of_peer[round] = seconds[PEER][round] / seconds[SIMD][round];
        speed_up[round] = seconds[SIMD][round] / seconds[OPENMP][round];
    }

    g_print("%-4s %5d", tcx_dtype_names[dtype], n);
    for (Contender c = 0; c < N_CONTENDERS; c++)
        g_print(" %9.1f", 1e-9 * tcx_dtype_flops(dtype) * n * n * n / median(seconds[c]));
    g_print(" %13.0f%% %13.2fx\n", 100 * median(of_peer), median(speed_up));

    for (Contender c = SIMD; c < N_CONTENDERS; c++) {
        check(dtype, elements[2], results[c], results[PEER]);
        ops[c]->release(kernels[c]);
        g_aligned_free(workspaces[c]);
        g_aligned_free(results[c]);
    }
    g_aligned_free(results[PEER]);
    g_aligned_free(operands[0]);
    g_aligned_free(operands[1]);
}

/* The one argument, if given, is the instruction set. */
int main(int argc, char **argv)
{
    /* A prime, a round number and a multiple of a large power of two; real, then complex. */
    static const int sizes[][3] = {{1459, 1500, 1536}, {997, 1000, 1024}};
    TcxIsa isa = tcx_isa_best();

    while (argc > 1 && !g_str_equal(argv[1], tcx_isa_names[isa])) {
        if (isa-- == TCX_ISA_PORTABLE) {
            g_printerr("This processor has no instruction set \"%s\"\n", argv[1]);
            return EXIT_FAILURE;
        }
    }

    openblas_set_num_threads(1);
    g_print("%s beside %s\n", tcx_isa_names[isa], openblas_get_config());
    g_print("GFLOP/s and ratios: medians of %d interleaved rounds\n", ROUNDS);
    g_print("type     n  OpenBLAS      simd  openmp x2  simd/OpenBLAS    openmp/simd\n");
    for (TcxDtype dtype = 0; dtype < TCX_N_DTYPES; dtype++) {
        for (gsize i = 0; i < G_N_ELEMENTS(sizes[0]); i++)
            measure(dtype, sizes[tcx_dtype_is_complex(dtype)][i], isa);
    }
    return EXIT_SUCCESS;
}
