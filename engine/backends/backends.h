/* The table of back ends: what each can do, and whether it can run here. */
#pragma once

#include "engine/base/error.h"
#include "kernels/backend.h"

typedef enum {
    TCX_BACKEND_CPU,
    TCX_BACKEND_SIMD,
    TCX_BACKEND_OPENMP,
    TCX_BACKEND_MPI,
    TCX_BACKEND_GPU,
    TCX_N_BACKENDS,
} TcxBackend;

/* It is always available, and takes every data type. */
#define TCX_DEFAULT_BACKEND TCX_BACKEND_OPENMP

/* Where the tensors lie. Each has a table of functions in engine/run/. */
typedef enum {
    TCX_PLATFORM_HOST,
    TCX_PLATFORM_RANKS,
    TCX_PLATFORM_DEVICE,
} TcxPlatform;

/* How far it pays to choose the layouts of intermediates. */
typedef struct {
    double (*cost)(const TcxStep *step, const TcxKernelOptions *options);
    double least_size; /* smaller intermediates are left as they are, */
    int most;          /* and so are all but at most so many of the largest */
    double margin;     /* the share of the cost that a change must save */
} TcxLayoutTuning;

typedef struct {
    const char *name;           /* "openmp", for flags and JSON */
    const char *title;          /* "OpenMP", for people */
    const char *const *options; /* the run options that it takes, beside the strategy */
    TcxPlatform platform;
    gboolean preselected; /* the window runs it unless told otherwise */

    const TcxBackendOps *kernels;
    const TcxBackendOps *plain_kernels;
    const TcxLayoutTuning *tuning;

    /* What a run holds beside its tensors and workspace: once, and for each thread. */
    double overhead_bytes;
    double thread_bytes;
    double step_seconds; /* what a step usually costs, however small it is */

    const char *(*unavailable)(gboolean own_launcher); /* NULL if it always is available */
} TcxBackendInfo;

const TcxBackendInfo *tcx_backend(TcxBackend backend);

/* By TcxBackend, ending in NULL. */
const char *const *tcx_backend_list_names(void);

/* The first that takes this run option. There must be one. */
TcxBackend tcx_backend_with_option(const char *option);

static inline gboolean tcx_backend_has_ranks(TcxBackend backend)
{
    return tcx_backend(backend)->platform == TCX_PLATFORM_RANKS;
}

static inline gboolean tcx_backend_is_device(TcxBackend backend)
{
    return tcx_backend(backend)->platform == TCX_PLATFORM_DEVICE;
}

/* Why the back end cannot run here, or NULL if it can. With `own_launcher`, MPI needs no mpiexec.
 * Asking of the GPU is slow the first time. */
const char *tcx_backend_unavailable(TcxBackend backend, gboolean own_launcher);

/* As Linux gives it, or else that of its architecture. */
const char *tcx_processor_name(void);
