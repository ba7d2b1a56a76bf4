/* The element types that tensors are computed in. */
#pragma once

#include <glib.h>

/* A complex element is its real part and then its imaginary part. */
typedef enum {
    /* These four have tuned kernels. One bit says double precision and one says complex. */
    TCX_F32,
    TCX_F64,
    TCX_C64,
    TCX_C128,
    /* The rest run in plain loops, on the processor. */
    TCX_I64,
    /* Of long double, for its range. They are never the type of a result. */
    TCX_LONG_REAL,
    TCX_LONG_COMPLEX,
} TcxDtype;

#define TCX_N_TUNED_DTYPES TCX_I64

static inline gboolean tcx_dtype_is_tuned(TcxDtype dtype)
{
    return dtype < TCX_N_TUNED_DTYPES;
}

static inline gboolean tcx_dtype_is_long(TcxDtype dtype)
{
    return dtype >= TCX_LONG_REAL;
}

/* Whether it has at least the digits of a double. */
static inline gboolean tcx_dtype_is_double(TcxDtype dtype)
{
    return dtype != TCX_F32 && dtype != TCX_C64;
}

static inline gboolean tcx_dtype_is_complex(TcxDtype dtype)
{
    return dtype == TCX_C64 || dtype == TCX_C128 || dtype == TCX_LONG_COMPLEX;
}

/* The type of a product of the two, as in numpy. Neither is long. */
static inline TcxDtype tcx_dtype_promote(TcxDtype a, TcxDtype b)
{
    return a == b ? a : (TcxDtype)((a == TCX_I64 ? TCX_F64 : a) | (b == TCX_I64 ? TCX_F64 : b));
}

/* The floating-point type with the next larger range. A long one has none, and gives itself. */
static inline TcxDtype tcx_dtype_widen(TcxDtype dtype)
{
    if (!tcx_dtype_is_double(dtype))
        return tcx_dtype_promote(dtype, TCX_F64);
    return tcx_dtype_is_complex(dtype) ? TCX_LONG_COMPLEX : TCX_LONG_REAL;
}

/* How many real numbers make an element. */
static inline int tcx_dtype_parts(TcxDtype dtype)
{
    return tcx_dtype_is_complex(dtype) ? 2 : 1;
}

static inline gsize tcx_dtype_size(TcxDtype dtype)
{
    const gsize part = tcx_dtype_is_long(dtype)     ? sizeof(long double)
                       : tcx_dtype_is_double(dtype) ? sizeof(double)
                                                    : sizeof(float);

    return part * tcx_dtype_parts(dtype);
}

/* The flops that a multiply-add counts as. */
static inline int tcx_dtype_flops(TcxDtype dtype)
{
    return tcx_dtype_is_complex(dtype) ? 8 : 2;
}
