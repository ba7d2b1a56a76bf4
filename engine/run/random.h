/* Values for a tensor that has no data file. */
#pragma once

#include "engine/problem/problem.h"

/* Uniform values that depend on the seed, the tensor's name and the position. They are scaled so
 * that each sum keeps its variance near 1, however many there are. */
void tcx_random_fill(const TcxProblem *problem, int tensor, void *data);
