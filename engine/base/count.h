/* A count of elements, bytes or multiply-adds: exact below 2^53, rounded above, never wrapping. */
#pragma once

#include <glib.h>

/* value * 2^(512 * scale). The value is below 2^512, and at least 1 unless the scale is 0. */
typedef struct {
    double value;
    int scale;
} TcxCount;

#define TCX_COUNT_BASE 0x1p512

static inline TcxCount tcx_count_carry(double value, int scale)
{
    if (value >= TCX_COUNT_BASE)
        return (TcxCount){value / TCX_COUNT_BASE, scale + 1};
    return (TcxCount){value, value == 0 ? 0 : scale};
}

static inline TcxCount tcx_count(double value)
{
    return tcx_count_carry(value, 0);
}

static inline int tcx_count_compare(TcxCount a, TcxCount b)
{
    if (a.scale != b.scale)
        return a.scale < b.scale ? -1 : 1;
    return (a.value > b.value) - (a.value < b.value);
}

static inline TcxCount tcx_count_max(TcxCount a, TcxCount b)
{
    return tcx_count_compare(a, b) >= 0 ? a : b;
}

static inline TcxCount tcx_count_add(TcxCount a, TcxCount b)
{
    if (a.scale == b.scale)
        return tcx_count_carry(a.value + b.value, a.scale);

    TcxCount high = a.scale > b.scale ? a : b;
    TcxCount low = a.scale > b.scale ? b : a;

    if (high.scale > low.scale + 1)
        return high;
    return tcx_count_carry(high.value + low.value / TCX_COUNT_BASE, high.scale);
}

/* `factor` is 0, or from 1 to 2^64. */
static inline TcxCount tcx_count_times(TcxCount count, double factor)
{
    return tcx_count_carry(count.value * factor, count.scale);
}

/* `divisor` is from 1 to 2^64. */
static inline TcxCount tcx_count_divide(TcxCount count, double divisor)
{
    const double value = count.value / divisor;

    return value < 1 && count.scale > 0 ? (TcxCount){value * TCX_COUNT_BASE, count.scale - 1}
                                        : (TcxCount){value, count.scale};
}

/* The next count down, or where counts are rounded one that is surely less. 0 stays 0. */
TcxCount tcx_count_below(TcxCount count);

/* Infinite past a double's range. */
double tcx_count_to_double(TcxCount count);

/* Minus infinity for 0. */
double tcx_count_log2(TcxCount count);

/* a / b, or 1 if both are 0. */
double tcx_count_ratio(TcxCount a, TcxCount b);
