#include "kernels/threads.h"

#include "kernels/magnitudes.h"

#include <glib.h>
#include <omp.h>
#include <sched.h>

int tcx_openmp_default_threads(void)
{
    return omp_get_max_threads();
}

void tcx_openmp_unpin(void)
{
    cpu_set_t all;

    CPU_ZERO(&all);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);
        g_autofree int *processors = g_new(int, count);

        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            CPU_SET(processors[i], &all);
    }
    if (CPU_COUNT(&all) > 0)
        sched_setaffinity(0, sizeof all, &all);
}

int tcx_openmp_processors(void)
{
    return omp_get_num_procs();
}

void tcx_openmp_for(gint64 count, int threads,
                    void (*func)(gint64 number, int thread, gpointer data), gpointer data)
{
    int faults = 0;

#pragma omp parallel num_threads(threads) reduction(| : faults)
    {
#pragma omp for schedule(static) nowait
        for (gint64 number = 0; number < count; number++)
            func(number, omp_get_thread_num(), data);
        faults |= tcx_take_range_faults();
    }
    tcx_raise_range_faults(faults);
}

void tcx_openmp_start(const TcxKernelOptions *options)
{
#pragma omp parallel num_threads(options->threads)
    {
        /* A new thread inherits the faults of the one that made it. */
        tcx_take_range_faults();
#pragma omp barrier
    }
}
