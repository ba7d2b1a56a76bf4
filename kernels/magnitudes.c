#include "kernels/magnitudes.h"

#include "kernels/number.h"

#include <float.h>

static void merge(TcxMagnitudes *magnitudes, long double largest, long double least)
{
    magnitudes->largest = fmax(magnitudes->largest, (double)log2l(largest));
    magnitudes->least = fmin(magnitudes->least, (double)log2l(least));
}

/* Inlined for each type, so that the loop is tight. */
static inline __attribute__((always_inline)) void
add_reals(TcxMagnitudes *magnitudes, TcxDtype dtype, const void *data, gint64 count)
{
    double largest = 0;
    double least = INFINITY;
    gint64 zeros = 0;
    gint64 finite = 0;

    for (gint64 i = 0; i < count; i++) {
        const double size = fabs(creal(tcx_number_load(dtype, data, i)));
        const double for_largest = size <= DBL_MAX ? size : 0;
        const double for_least = size > 0 ? size : INFINITY;

        largest = for_largest > largest ? for_largest : largest;
        least = for_least < least ? for_least : least;
        zeros += size == 0;
        finite += size <= DBL_MAX;
    }
    merge(magnitudes, largest, least);
    magnitudes->has_zero |= zeros > 0;
    magnitudes->has_nonfinite |= finite < count;
}

static void add_long_reals(TcxMagnitudes *magnitudes, TcxDtype dtype, const void *data,
                           gint64 count)
{
    long double largest = 0;
    long double least = INFINITY;

    for (gint64 i = 0; i < count; i++) {
        const long double size = fabsl(creall(tcx_long_number_load(dtype, data, i)));

        magnitudes->has_zero |= size == 0;
        magnitudes->has_nonfinite |= !isfinite(size);
        if (size > 0 && isfinite(size)) {
            largest = MAX(largest, size);
            least = MIN(least, size);
        }
    }
    merge(magnitudes, largest, least);
}

void tcx_magnitudes_add(TcxMagnitudes *magnitudes, TcxDtype dtype, const void *data, gint64 count)
{
    const gint64 reals = count * tcx_dtype_parts(dtype);

    if (!tcx_dtype_is_tuned(dtype))
        add_long_reals(magnitudes, dtype == TCX_I64 ? TCX_I64 : TCX_LONG_REAL, data, reals);
    else if (tcx_dtype_is_double(dtype))
        add_reals(magnitudes, TCX_F64, data, reals);
    else
        add_reals(magnitudes, TCX_F32, data, reals);
}

void tcx_multiply_elements(TcxDtype dtype, void *data, gint64 count, double factor)
{
    const gint64 reals = count * tcx_dtype_parts(dtype);

    if (tcx_dtype_is_long(dtype)) {
        for (gint64 i = 0; i < reals; i++)
            ((long double *)data)[i] *= factor;
    } else if (tcx_dtype_is_double(dtype)) {
        for (gint64 i = 0; i < reals; i++)
            ((double *)data)[i] *= factor;
    } else {
        for (gint64 i = 0; i < reals; i++)
            ((float *)data)[i] *= (float)factor;
    }
}

TcxRange tcx_dtype_range(TcxDtype dtype)
{
    if (tcx_dtype_is_long(dtype))
        return (TcxRange){LDBL_MAX_EXP, LDBL_MIN_EXP - 1, LDBL_MIN_EXP - LDBL_MANT_DIG};
    return tcx_dtype_is_double(dtype)
               ? (TcxRange){DBL_MAX_EXP, DBL_MIN_EXP - 1, DBL_MIN_EXP - DBL_MANT_DIG}
               : (TcxRange){FLT_MAX_EXP, FLT_MIN_EXP - 1, FLT_MIN_EXP - FLT_MANT_DIG};
}
