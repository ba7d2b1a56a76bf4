/* A back end: the table of functions that runs steps on one kind of hardware. */
#pragma once

#include "kernels/simd/isa.h"
#include "kernels/step.h"

typedef struct {
    int threads; /* at least 1 */
    TcxIsa isa;  /* one that tcx_isa_is_supported() */
} TcxKernelOptions;

/* A step made ready to run. Each back end extends this struct. */
typedef struct {
    const char *name; /* the kernel family, for reports */
    gsize workspace;  /* bytes that execute() needs */
} TcxKernel;

typedef struct {
    /* Narrows `options` to what this back end will really use. */
    void (*settle)(TcxKernelOptions *options);
    /* Starts what outlives a step, such as threads, so that it is not charged to the first one.
     * May be NULL. */
    void (*start)(const TcxKernelOptions *options);
    /* Takes settled options. Touches no tensor memory, so it also serves to predict. */
    TcxKernel *(*prepare)(const TcxStep *step, const TcxKernelOptions *options);
    /* Overwrites `result`. `workspace` is aligned to TCX_ALIGNMENT. */
    void (*execute)(const TcxKernel *kernel, const void *const *operands, void *result,
                    void *workspace);
    void (*release)(TcxKernel *kernel);
} TcxBackendOps;

extern const TcxBackendOps tcx_cpu_ops;
extern const TcxBackendOps tcx_simd_ops;
extern const TcxBackendOps tcx_openmp_ops;
