/* Square matrix products on the simd and openmp back ends beside OpenBLAS, interleaved. */
#include "engine/problem/settings.h"
#include "kernels/backend.h"
#include "kernels/number.h"
#include "tests/support/steps.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

/* As many rounds as take about this many floating-point operations. */
#define FLOPS_TO_TIME 1e11
#define LEAST_ROUNDS 3
#define MOST_ROUNDS 201
#define HUGE_PAGE ((gsize)2 << 20)

typedef enum {
    PEER,
    SIMD,
    OPENMP,
    N_CASES,
} BenchCase;

/* Every benchmark case gets huge pages, as numpy's arrays and the worker's do. */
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

static double median(double *values, int count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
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
    const TcxBackendOps *ops[N_CASES] = {[SIMD] = &tcx_simd_ops, [OPENMP] = &tcx_openmp_ops};
    g_autoptr(GRand) rand = g_rand_new_with_seed(n);
    gint64 elements[3];
    g_autofree TcxStep *step = steps_from_einsum("ab,bc->ac", (gint64[]){n, n, n}, dtype, elements);
    const gsize bytes = elements[0] * tcx_dtype_size(dtype);
    void *operands[2];
    void *results[N_CASES];
    void *workspaces[N_CASES] = {NULL};
    TcxKernel *kernels[N_CASES] = {NULL};
    const double flops = (double)tcx_dtype_flops(dtype) * n * n * n;
    const int rounds = (int)CLAMP(FLOPS_TO_TIME / flops, LEAST_ROUNDS, MOST_ROUNDS) | 1;
    double seconds[N_CASES][MOST_ROUNDS];
    double of_peer[MOST_ROUNDS];
    double speed_up[MOST_ROUNDS];

    for (int i = 0; i < 2; i++) {
        void *values = steps_random_array(rand, dtype, elements[i]);

        operands[i] = memcpy(huge_new(bytes), values, bytes);
        g_aligned_free(values);
    }
    for (BenchCase c = 0; c < N_CASES; c++) {
        results[c] = huge_new(bytes);
        if (c != PEER) {
            kernels[c] = ops[c]->prepare(
                step, &(TcxKernelOptions){c == OPENMP ? 2 : 1, isa, .workspace_limit = 0});
            workspaces[c] = huge_new(kernels[c]->workspace);
        }
    }

    for (int round = 0; round < rounds; round++) {
        for (BenchCase c = 0; c < N_CASES; c++) {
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
    for (BenchCase c = 0; c < N_CASES; c++)
        g_print(" %9.1f", 1e-9 * flops / median(seconds[c], rounds));
    g_print(" %13.0f%% %13.2fx\n", 100 * median(of_peer, rounds), median(speed_up, rounds));

    for (BenchCase c = SIMD; c < N_CASES; c++) {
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
    static const int sizes[] = {256, 307, 512, 1000, 1459, 2048, 4096};
    TcxIsa isa = tcx_isa_best();

    while (argc > 1 && !g_str_equal(argv[1], tcx_isa_names[isa])) {
        if (isa == TCX_ISA_PORTABLE) {
            g_printerr("This processor has no instruction set \"%s\"\n", argv[1]);
            return EXIT_FAILURE;
        }
        isa = tcx_isa_narrower(isa);
    }

    openblas_set_num_threads(1);
    g_print("%s beside %s\n", tcx_isa_names[isa], openblas_get_config());
    g_print("GFLOP/s and ratios: medians of interleaved rounds\n");
    g_print("type     n  OpenBLAS      simd  openmp x2  simd/OpenBLAS    openmp/simd\n");
    for (TcxDtype dtype = 0; dtype < TCX_N_TUNED_DTYPES; dtype++) {
        for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
            measure(dtype, sizes[i], isa);
    }
    return EXIT_SUCCESS;
}
