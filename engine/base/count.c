#include "engine/base/count.h"

#include <math.h>

#define BASE_BITS 512

double tcx_count_to_double(TcxCount count)
{
    return ldexp(count.value, BASE_BITS * MIN(count.scale, 2));
}

double tcx_count_log2(TcxCount count)
{
    return log2(count.value) + (double)BASE_BITS * count.scale;
}

double tcx_count_ratio(TcxCount a, TcxCount b)
{
    if (tcx_count_compare(a, b) == 0)
        return 1;
    return ldexp(a.value / b.value, BASE_BITS * CLAMP(a.scale - b.scale, -4, 4));
}

TcxCount tcx_count_below(TcxCount count)
{
    return count.scale == 0 && count.value < 0x1p53 ? tcx_count(MAX(count.value - 1, 0))
                                                    : tcx_count_divide(count, 1 + 1e-12);
}
