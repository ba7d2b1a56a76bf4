/* The arithmetic of the anytime search: logarithms as whole numbers, which neither overflow nor
 * drift, and random numbers cheap enough for one in each move. */
#pragma once

#include <glib.h>

/* A logarithm to base 2, in units of 1 / TCX_BIT. */
typedef gint64 TcxBits;

#define TCX_BIT ((TcxBits)1 << 16)

/* Stands for the logarithm of 0, and when negated for no limit. */
#define TCX_NO_BITS (-((TcxBits)1 << 50))

#define TCX_BITS_STEPS 128
#define TCX_BITS_TABLE (18 * TCX_BITS_STEPS)
#define TCX_LUCK_TABLE 1024

typedef struct {
    gint32 carry[TCX_BITS_TABLE]; /* log(1 + 2^-x), in so many steps for each bit of x */
    gint32 luck[TCX_LUCK_TABLE];  /* -log(u), for u spread evenly over 0 to 1 */
} TcxBitsTables;

const TcxBitsTables *tcx_bits_tables(void);

/* 0 is taken for 1. */
TcxBits tcx_bits_of(double value);

/* The logarithm of the sum. */
static inline TcxBits tcx_bits_add(const TcxBitsTables *tables, TcxBits a, TcxBits b)
{
    const guint64 place = (guint64)ABS(a - b) / (TCX_BIT / TCX_BITS_STEPS);

    return MAX(a, b) + tables->carry[MIN(place, TCX_BITS_TABLE - 1)];
}

/* Any value is a seed. */
typedef guint64 TcxRng;

/* SplitMix64, by Steele, Lea and Flood. */
static inline guint64 tcx_rng_roll(TcxRng *rng)
{
    guint64 mixed = *rng += 0x9e3779b97f4a7c15;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

/* From 0 up to 1. */
static inline double tcx_rng_share(TcxRng *rng)
{
    return (double)(tcx_rng_roll(rng) >> 11) * 0x1p-53;
}
