/* A step as a launch of our own kernels. */
#pragma once

#include "kernels/cuda/product.h"

typedef struct {
    TcxCudaLaunch launch; /* all but its pointers */
    int *operands;        /* the step's, in the launch's order */
    gint64 *table;        /* all but the operands' addresses, which end it */
    gsize table_bytes;
} TcxCudaTiling;

/* Without `tiles`, every element is a plain sum. `room` is the most bytes for partial results. */
void tcx_cuda_tiling_init(TcxCudaTiling *tiling, const TcxStep *step, gboolean tiles, gint64 room);

/* The launch that adds up the parts of another, which must have more than one. */
void tcx_cuda_tiling_init_join(TcxCudaTiling *tiling, const TcxCudaTiling *parts,
                               const TcxStep *whole);

void tcx_cuda_tiling_clear(TcxCudaTiling *tiling);
