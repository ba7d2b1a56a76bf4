/* Values that depend only on a seed and a position, so that any process can make any part. */
#pragma once

#include "engine/problem/problem.h"

/* The values of a tensor that has no data file. */
typedef struct {
    guint64 stream;
    double scale;
    gboolean whole; /* they are -1, 0 and 1 */
} TcxRandom;

/* Uniform values that depend on the seed, the tensor's name and the position. They are scaled so
 * that each sum keeps its variance near 1, however many there are. */
TcxRandom tcx_random_for(const TcxProblem *problem, int tensor);
void tcx_random_fill(TcxRandom random, gint64 first, gint64 count, TcxDtype dtype, void *data);

guint64 tcx_random_bits(guint64 stream, gint64 position);

#define TCX_N_PROBES 4

/* The weight that each probe gives to one position along an index of the output: of either sign,
 * and near 1 in size so that no part of the output counts for much less than another. */
void tcx_random_probes(int index, gint64 position, double weights[TCX_N_PROBES]);
