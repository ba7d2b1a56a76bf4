/* The openmp back end: the simd kernels, with the parts of the schedule on threads. */
#include "kernels/cpu/schedule.h"
#include "kernels/magnitudes.h"
#include "kernels/threads.h"

#include <omp.h>

static void settle(TcxKernelOptions *options)
{
    options->threads = MIN(options->threads, omp_get_thread_limit());
}

static void execute(const TcxKernel *kernel, const void *const *operands, void *result,
                    void *workspace)
{
    static const omp_sched_t kinds[] = {omp_sched_static, omp_sched_dynamic, omp_sched_guided};
    const TcxSchedule *schedule = (const TcxSchedule *)kernel;

    if (schedule->n_threads <= 1) {
        tcx_schedule_execute(kernel, operands, result, workspace);
        return;
    }

    int faults = 0;

    omp_set_schedule(kinds[schedule->work_sharing], 0);
#pragma omp parallel num_threads(schedule->n_threads) reduction(| : faults)
    {
#pragma omp for schedule(runtime) nowait
        for (int part = 0; part < schedule->n_parts; part++)
            tcx_schedule_run_part(schedule, part, omp_get_thread_num(), operands, result,
                                  workspace);
        if (schedule->n_partials > 1) {
#pragma omp barrier
            tcx_schedule_finish(schedule, omp_get_thread_num(), omp_get_num_threads(), result,
                                workspace);
        }
        faults |= tcx_take_range_faults();
    }
    tcx_raise_range_faults(faults);
}

const TcxBackendOps tcx_openmp_ops = {
    .settle = settle,
    .start = tcx_openmp_start,
    .prepare = tcx_schedule_prepare,
    .execute = execute,
    .release = tcx_schedule_release,
};
