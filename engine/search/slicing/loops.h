/* For an order and its chunks: how the loops nest, which steps stay outside them, and the memory
 * that results. */
#pragma once

#include "engine/plan/sliced.h"

/* An order with a chunk for each index. */
typedef struct {
    TcxProblem *problem;
    const TcxPlan *order; /* its steps; their sizes are not read */
    int n_steps;
    int *consumers;
    gint64 *chunks; /* by index: its size if it is not sliced */
    double *sizes;  /* by step: the elements of one slice of its result */
    double *works;  /* by step: log2 of its multiply-adds, over the chunks of its sliced indices */
} TcxChunkedOrder;

/* The most elements held at once, with the whole output all along. Results of up to `most_kept`
 * elements are kept where that spares making them again. */
double tcx_loops_peak(const TcxChunkedOrder *chunked, double most_kept);

/* The plan that keeps as much as `capacity` elements allow. */
TcxPlan *tcx_loops_plan(const TcxChunkedOrder *chunked, double capacity);
