/* The element types that tensors are computed in. */
#pragma once

#include <glib.h>

typedef enum {
    TCX_F32,
    TCX_F64,
    TCX_N_DTYPES,
} TcxDtype;

static inline gsize tcx_dtype_size(TcxDtype dtype)
{
    return dtype == TCX_F32 ? sizeof(float) : sizeof(double);
}

/* Element `position` of an array of `dtype`. */
static inline double tcx_dtype_load(TcxDtype dtype, const void *data, gint64 position)
{
    return dtype == TCX_F32 ? ((const float *)data)[position] : ((const double *)data)[position];
}

static inline void tcx_dtype_store(TcxDtype dtype, void *data, gint64 position, double value)
{
    if (dtype == TCX_F32)
        ((float *)data)[position] = (float)value;
    else
        ((double *)data)[position] = value;
}
