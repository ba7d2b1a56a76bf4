/* The sequence of a tree's steps that has the least peak, after J. W. H. Liu, "An application of
 * generalized tree pebbling to sparse matrix factorization" (1987).
 *
 * The memory that a subtree holds over time is a row of segments, each with a hill and the valley
 * that it ends in. The hills fall and the valleys rise. Other subtrees need only ever run between
 * two segments, so the row is all that has to be known of it. */
#pragma once

#include "engine/plan/plan.h"

typedef struct {
    double hill;
    double valley;
    int first; /* its steps, if they are tracked */
    int last;
} TcxSegment;

/* An input's is empty. */
typedef struct {
    const TcxSegment *at;
    int n;
} TcxTraversal;

/* The traversal of a step's result, written to `room`, which has a place more than the operands
 * have segments. Unless it is NULL, `next` links each step to the one after it. */
TcxTraversal tcx_traversal_join(const TcxTraversal *operands, int n_operands, double size, int step,
                                int *next, TcxSegment *room);

/* Whether `a` can stand in for `b` in any tree without raising its peak. */
gboolean tcx_traversal_is_within(TcxTraversal a, TcxTraversal b);

/* Puts a finished plan's steps in the sequence of least peak. */
void tcx_plan_schedule(TcxPlan *plan);
