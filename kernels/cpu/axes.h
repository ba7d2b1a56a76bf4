/* Several indices of a step, walked as one. */
#pragma once

#include "kernels/step.h"

typedef struct {
    int n;                              /* indices left after folding, innermost first */
    gint64 length;                      /* the product of their sizes */
    gint64 sizes[TCX_STEP_MAX_INDICES]; /* of each */
    gint64 *strides;                    /* a row of TCX_STEP_MAX_INDICES for each tensor */
} TcxAxes;

/* Walks the step's indices whose bits are set in `indices`, in the memory order of the tensor
 * `leader`. Neighbours that are contiguous in every tensor become one index. */
void tcx_axes_init(TcxAxes *axes, const TcxStep *step, guint64 indices, int leader);
void tcx_axes_clear(TcxAxes *axes);

gint64 tcx_axes_stride(const TcxAxes *axes, int tensor, int axis);

/* The stride of the innermost index in `tensor`; 0 if there is no index. */
gint64 tcx_axes_inner_stride(const TcxAxes *axes, int tensor);

/* The offset of one position in `tensor`. */
gint64 tcx_axes_offset(const TcxAxes *axes, int tensor, gint64 position);
