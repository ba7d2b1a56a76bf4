/* The openmp back end: the simd kernels, one part of the schedule on each thread. */
#include "kernels/cpu/schedule.h"

#include <omp.h>

static void settle(TcxKernelOptions *options)
{
    options->threads = MIN(options->threads, omp_get_thread_limit());
}

static void start(const TcxKernelOptions *options)
{
#pragma omp parallel num_threads(options->threads)
    {
#pragma omp barrier
    }
}

static void execute(const TcxKernel *kernel, const void *const *operands, void *result,
                    void *workspace)
{
    const TcxSchedule *schedule = (const TcxSchedule *)kernel;

    if (schedule->n_parts == 1) {
        tcx_schedule_execute(kernel, operands, result, workspace);
        return;
    }

#pragma omp parallel for num_threads(schedule->n_parts) schedule(static)
    for (int part = 0; part < schedule->n_parts; part++)
        tcx_schedule_run_part(schedule, part, operands, result, workspace);
    tcx_schedule_finish(schedule, result, workspace);
}

const TcxBackendOps tcx_openmp_ops = {
    .settle = settle,
    .start = start,
    .prepare = tcx_schedule_prepare,
    .execute = execute,
    .release = tcx_schedule_release,
};
