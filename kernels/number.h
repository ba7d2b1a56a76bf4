/* Single elements of any type, for code whose speed matters little. */
#pragma once

#include "kernels/dtype.h"

#include <complex.h>

typedef double complex TcxNumber;

/* Unlike real + imaginary * I, this keeps an infinite part from spoiling the other. */
static inline TcxNumber tcx_number(double real, double imaginary)
{
    const union {
        double parts[2];
        TcxNumber number;
    } both = {{real, imaginary}};

    return both.number;
}

/* Element `position` of an array of one of the tuned types. */
static inline TcxNumber tcx_number_load(TcxDtype dtype, const void *data, gint64 position)
{
    switch (dtype) {
    case TCX_F32:
        return ((const float *)data)[position];
    case TCX_F64:
        return ((const double *)data)[position];
    case TCX_C64:
        return ((const float complex *)data)[position];
    default:
        return ((const double complex *)data)[position];
    }
}

/* A real type takes the real part. */
static inline void tcx_number_store(TcxDtype dtype, void *data, gint64 position, TcxNumber value)
{
    switch (dtype) {
    case TCX_F32:
        ((float *)data)[position] = (float)creal(value);
        break;
    case TCX_F64:
        ((double *)data)[position] = creal(value);
        break;
    case TCX_C64:
        ((float complex *)data)[position] = (float complex)value;
        break;
    default:
        ((double complex *)data)[position] = value;
    }
}

/* Holds an element of any type exactly, an int64 too. */
typedef long double complex TcxLongNumber;

static inline TcxLongNumber tcx_long_number(long double real, long double imaginary)
{
    const union {
        long double parts[2];
        TcxLongNumber number;
    } both = {{real, imaginary}};

    return both.number;
}

static inline TcxLongNumber tcx_long_number_load(TcxDtype dtype, const void *data, gint64 position)
{
    switch (dtype) {
    case TCX_I64:
        return (long double)((const gint64 *)data)[position];
    case TCX_LONG_REAL:
        return ((const long double *)data)[position];
    case TCX_LONG_COMPLEX:
        return ((const TcxLongNumber *)data)[position];
    default:
        return tcx_number_load(dtype, data, position);
    }
}

/* For an int64, the value must be one. */
static inline void tcx_long_number_store(TcxDtype dtype, void *data, gint64 position,
                                         TcxLongNumber value)
{
    switch (dtype) {
    case TCX_I64:
        ((gint64 *)data)[position] = (gint64)creall(value);
        break;
    case TCX_LONG_REAL:
        ((long double *)data)[position] = creall(value);
        break;
    case TCX_LONG_COMPLEX:
        ((TcxLongNumber *)data)[position] = value;
        break;
    default:
        tcx_number_store(dtype, data, position, (TcxNumber)value);
    }
}

static inline gboolean tcx_fits_int64(long double value)
{
    return value >= -0x1p63L && value < 0x1p63L;
}
