/* The back ends, and which of them can run here. */
#pragma once

#include <glib.h>

typedef enum {
    TCX_BACKEND_CPU,
    TCX_BACKEND_SIMD,
    TCX_BACKEND_OPENMP,
    TCX_BACKEND_MPI,
    TCX_BACKEND_GPU,
    TCX_N_BACKENDS,
} TcxBackend;

/* By TcxBackend, ending in NULL: "openmp" for flags and JSON, "OpenMP" for people. */
extern const char *const tcx_backend_names[];
extern const char *const tcx_backend_titles[];

/* Why the back end cannot run here, or NULL if it can. With `own_launcher`, MPI needs no mpiexec.
 * Asking of the GPU is slow the first time. */
const char *tcx_backend_unavailable(TcxBackend backend, gboolean own_launcher);

/* As Linux gives it, or else that of its architecture. */
const char *tcx_processor_name(void);
