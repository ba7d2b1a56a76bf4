/* The GPU of this machine, through the CUDA module. */
#pragma once

#include "kernels/cuda/module.h"

#include <glib.h>

typedef struct {
    const TcxCudaModule *module;
    TcxCudaInfo info;
    char *unavailable; /* why it cannot be used, or NULL */
} TcxGpu;

/* The first call loads the module and wakes the driver, which can take seconds. Any thread may call
 * this. */
const TcxGpu *tcx_gpu_get(void);

/* Before that first call: use this module, which is linked in, and load none. */
void tcx_gpu_use_module(const TcxCudaModule *module);
