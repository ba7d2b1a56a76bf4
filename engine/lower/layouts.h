/* Lays out intermediates for the kernels that write and read them. */
#pragma once

#include "engine/lower/lowering.h"
#include "kernels/backend.h"

typedef double (*TcxStepCostFunc)(const TcxStep *step, const TcxKernelOptions *options);

typedef struct {
    TcxStepCostFunc cost;
    const TcxKernelOptions *options;
    double least_size; /* smaller intermediates are left as they are, */
    int most;          /* and so are all but at most so many of the largest */
    double margin;     /* the share of the cost that a change must save */
} TcxTuning;

/* Changes one intermediate at a time, to what costs least in the steps that write and read it. */
void tcx_tune_layouts(TcxLowering *lowering, const TcxTuning *tuning);
