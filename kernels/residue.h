/* Integers modulo a prime, by which a result that has wrapped around 2^64 is told from one that has
 * not. A residue lies between the prime and its negative. */
#pragma once

#include <glib.h>

/* Drawn at random, so that nobody's data are its multiples. It is below 2^50: a double then finds
 * the quotient of a product, and the residues of all ranks add up within an int64. */
#define TCX_PRIME G_GINT64_CONSTANT(1016725353686683)

static inline gint64 tcx_residue(gint64 value)
{
    return value % TCX_PRIME;
}

/* Of two residues. The two products wrap around alike, and their difference is small. */
static inline gint64 tcx_residue_multiply(gint64 a, gint64 b)
{
    const gint64 quotient = (gint64)((double)a * (double)b * (1.0 / (double)TCX_PRIME));

    return tcx_residue((gint64)((guint64)a * (guint64)b - (guint64)quotient * (guint64)TCX_PRIME));
}
