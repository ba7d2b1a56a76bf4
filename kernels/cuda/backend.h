/* The gpu back end's steps. Preparing one needs no device, so it also serves to predict. */
#pragma once

#include "kernels/backend.h"
#include "kernels/cuda/module.h"

/* These have no execute(), since a step needs a device and can fail. The second sums each element
 * by itself, with neither cuBLAS nor tiles. */
extern const TcxBackendOps tcx_gpu_ops;
extern const TcxBackendOps tcx_gpu_plain_ops;

/* Queues a step whose pointers, those in `operands` too, are the device's. Returns NULL, or what
 * went wrong. */
const char *tcx_cuda_execute(const TcxCudaModule *module, TcxCudaDevice *device,
                             const TcxKernel *kernel, const void *const *operands, void *result,
                             char *workspace);

/* The step's rough time, to compare layouts by. */
double tcx_cuda_cost(const TcxStep *step, const TcxKernelOptions *options);
