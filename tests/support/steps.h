/* Steps written as einsum strings, for the kernel tests and benchmarks. */
#pragma once

#include "kernels/step.h"

/* `einsum` has an explicit output and the labels a to z; sizes[0] is the size of a. Every tensor is
 * in C order. elements[t] receives the length of each operand's array, then of the result's. */
TcxStep *steps_from_einsum(const char *einsum, const gint64 *sizes, TcxDtype dtype,
                           gint64 *elements);

/* An aligned array of values in [-1, 1). Free it with g_aligned_free(). */
void *steps_random_array(GRand *rand, TcxDtype dtype, gint64 count);
