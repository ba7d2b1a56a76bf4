/* Chooses which indices to slice, and how finely, so that a given order fits. */
#pragma once

#include "engine/plan/sliced.h"

typedef struct {
    double elements;     /* for the output and the intermediates */
    double least_slices; /* so that each rank has one */
} TcxSliceLimit;

double tcx_capacity_beside_output(const TcxProblem *problem, TcxSliceLimit capacity);

/* The steps of `order`, sliced for little work and few slices; NULL if no slicing fits. `order` may
 * be a plan for a slice of the problem, and the search then also starts from those chunks. */
TcxPlan *tcx_slice_order(TcxProblem *problem, const TcxPlan *order, TcxSliceLimit capacity);

/* With every index that an intermediate holds taken one value at a time. */
TcxPlan *tcx_slice_fully(TcxProblem *problem, const TcxPlan *order);

/* By work, and then by the slices times the sliced indices. Either may be NULL, which is worse. */
gboolean tcx_sliced_is_better(const TcxPlan *a, const TcxPlan *b);
