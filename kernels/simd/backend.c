/* The simd back end: vector code on one thread. */
#include "kernels/cpu/schedule.h"

static void settle(TcxKernelOptions *options)
{
    options->threads = 1;
    options->work_sharing = TCX_WORK_SHARING_STATIC;
}

const TcxBackendOps tcx_simd_ops = {
    .settle = settle,
    .prepare = tcx_schedule_prepare,
    .execute = tcx_schedule_execute,
    .release = tcx_schedule_release,
};
