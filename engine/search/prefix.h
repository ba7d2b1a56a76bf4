/* The start of an order, where the user has given one. */
#pragma once

#include "engine/base/list.h"
#include "engine/problem/choices.h"

/* One of the two at most. */
typedef struct {
    TcxList sums;        /* summed indices that must go first, in this sequence */
    const GArray *steps; /* of TcxForcedStep, or NULL */
} TcxPrefix;

static inline int tcx_prefix_n_steps(TcxPrefix prefix)
{
    return prefix.steps ? (int)prefix.steps->len : 0;
}

static inline const TcxForcedStep *tcx_prefix_step(TcxPrefix prefix, int step)
{
    return &g_array_index(prefix.steps, TcxForcedStep, step);
}

static inline gboolean tcx_prefix_is_set(TcxPrefix prefix)
{
    return prefix.sums.n > 0 || prefix.steps;
}

/* `sums` override the steps in the problem's file. */
static inline TcxPrefix tcx_prefix_of(const TcxProblem *problem, TcxList sums)
{
    return (TcxPrefix){sums, sums.n > 0 ? NULL : problem->steps};
}
