/* The start of an order, where the user has given one. */
#pragma once

#include "engine/list.h"
#include "engine/problem/choices.h"

/* One of the two at most. */
typedef struct {
    TcxList sums;        /* summed indices that must go first, in this sequence */
    const GArray *steps; /* of TcxGivenStep, or NULL */
} TcxGiven;

static inline int tcx_given_n_steps(TcxGiven given)
{
    return given.steps ? (int)given.steps->len : 0;
}

static inline const TcxGivenStep *tcx_given_step(TcxGiven given, int step)
{
    return &g_array_index(given.steps, TcxGivenStep, step);
}

static inline gboolean tcx_given_is_set(TcxGiven given)
{
    return given.sums.n > 0 || given.steps;
}

/* `sums` override the steps in the problem's file. */
static inline TcxGiven tcx_given_of(const TcxProblem *problem, TcxList sums)
{
    return (TcxGiven){sums, sums.n > 0 ? NULL : problem->steps};
}
