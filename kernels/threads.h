/* What the rest of the program needs to know of the OpenMP runtime. */
#pragma once

#include "kernels/backend.h"

/* Starts the threads. This fits TcxBackendOps. */
void tcx_openmp_start(const TcxKernelOptions *options);

/* How many processors the process may use. */
int tcx_openmp_processors(void);

/* OMP_NUM_THREADS, or else that number. */
int tcx_openmp_default_threads(void);

/* Under OMP_PROC_BIND or OMP_PLACES the runtime pins the first thread to one place as it loads,
 * and a child process would inherit that. A process that starts workers calls this first. */
void tcx_openmp_unpin(void);

/* Calls `func` for each number below `count`, with an even share for each of so many threads. */
void tcx_openmp_for(gint64 count, int threads,
                    void (*func)(gint64 number, int thread, gpointer data), gpointer data);
