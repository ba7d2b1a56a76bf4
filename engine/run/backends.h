/* The registry of back ends, and a choice of one with its options. */
#pragma once

#include "engine/error.h"
#include "kernels/backend.h"

#define TCX_MAX_THREADS 1024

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

/* Why the back end cannot run here, or NULL if it can. */
const char *tcx_backend_unavailable(TcxBackend backend);

/* For an available back end. */
const TcxBackendOps *tcx_backend_ops(TcxBackend backend);

typedef struct {
    TcxBackend backend;
    TcxKernelOptions options; /* settled */
} TcxConfig;

/* With 0 threads or a NULL `isa`, takes the most and the best that this machine has. Fails with
 * TCX_ERROR_CANNOT_RUN if the back end or the instruction set is unavailable. */
gboolean tcx_config_init(TcxConfig *config, TcxBackend backend, int threads, const char *isa,
                         GError **error);

/* "avx2 kernels on 2 threads" */
char *tcx_config_describe(const TcxConfig *config);

/* More threads than processors. */
gboolean tcx_config_is_oversubscribed(const TcxConfig *config);
