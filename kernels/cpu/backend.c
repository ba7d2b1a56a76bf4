/* The cpu back end: scalar code on one thread. */
#include "kernels/cpu/micro.h"
#include "kernels/cpu/schedule.h"

static void settle(TcxKernelOptions *options)
{
    options->threads = 1;
    options->work_sharing = TCX_WORK_SHARING_STATIC;
    options->isa = TCX_ISA_PORTABLE;
}

const TcxBackendOps tcx_cpu_ops = {
    .settle = settle,
    .prepare = tcx_schedule_prepare,
    .execute = tcx_schedule_execute,
    .release = tcx_schedule_release,
};

const TcxMicro *tcx_isa_micro(TcxIsa isa, TcxDtype dtype)
{
    static const TcxMicro *const *const tables[TCX_N_ISAS] = {
        [TCX_ISA_PORTABLE] = tcx_micro_portable,
#ifdef __x86_64__
        [TCX_ISA_SSE2] = tcx_micro_sse2,
        [TCX_ISA_AVX2] = tcx_micro_avx2,
        [TCX_ISA_AVX512] = tcx_micro_avx512,
#elif defined(__aarch64__)
        [TCX_ISA_NEON] = tcx_micro_neon,
#endif
    };

    return tables[isa][dtype];
}
