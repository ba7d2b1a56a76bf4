#include "engine/search/anytime/bits.h"

#include <math.h>

TcxBits tcx_bits_of(double value)
{
    return llround(log2(MAX(value, 1)) * TCX_BIT);
}

const TcxBitsTables *tcx_bits_tables(void)
{
    static TcxBitsTables tables;
    static gsize filled;

    if (g_once_init_enter(&filled)) {
        for (int i = 0; i < TCX_BITS_TABLE; i++)
            tables.carry[i] = (gint32)tcx_bits_of(1 + exp2(-(double)i / TCX_BITS_STEPS));
        for (int i = 0; i < TCX_LUCK_TABLE; i++)
            tables.luck[i] = (gint32)tcx_bits_of(TCX_LUCK_TABLE / (i + 0.5));
        g_once_init_leave(&filled, 1);
    }
    return &tables;
}
