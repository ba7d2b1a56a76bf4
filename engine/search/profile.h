/* The sequence of a tree's steps that has the least peak, after J. W. H. Liu, "An application of
 * generalized tree pebbling to sparse matrix factorization" (1987).
 *
 * The memory that a subtree holds over time is a row of stretches, each with a hill and the valley
 * that it ends in. The hills fall and the valleys rise. Other subtrees need only ever run between
 * two stretches, so the row is all that has to be known of it. */
#pragma once

#include "engine/search/plan.h"

typedef struct {
    double hill;
    double valley;
    int first; /* its steps, if they are tracked */
    int last;
} TcxStretchOfSteps;

/* An input's is empty. */
typedef struct {
    const TcxStretchOfSteps *at;
    int n;
} TcxProfile;

/* The profile of a step's result, written to `room`, which has a place more than the operands have
 * stretches. Unless it is NULL, `next` links each step to the one after it. */
TcxProfile tcx_profile_join(const TcxProfile *operands, int n_operands, double size, int step,
                            int *next, TcxStretchOfSteps *room);

/* Whether `a` can stand in for `b` in any tree without raising its peak. */
gboolean tcx_profile_is_within(TcxProfile a, TcxProfile b);

/* Puts a finished plan's steps in the sequence of least peak. */
void tcx_plan_schedule(TcxPlan *plan);
