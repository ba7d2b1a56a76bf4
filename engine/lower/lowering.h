/* From a plan's steps to sizes and strides. */
#pragma once

#include "engine/plan/plan.h"
#include "kernels/step.h"

typedef struct {
    const TcxPlan *plan;
    TcxDtype dtype;     /* that it is computed in */
    GPtrArray *layouts; /* by operand: the index of each axis, outermost first, as ids */
    int *consumers;     /* by step: the step that reads its result, or for the last its own */
    gint64 *sizes; /* by index: those of one slice. The caller may lower them for a shorter one */
    gboolean adds; /* the last step adds to the output. The caller sets it */
} TcxLowering;

/* Chooses layouts that suit the processor's kernels. The output is in C order. */
void tcx_lowering_init(TcxLowering *lowering, const TcxPlan *plan, TcxDtype dtype);
void tcx_lowering_clear(TcxLowering *lowering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxLowering, tcx_lowering_clear)

/* The problem's indices that step k walks, in the order in which its TcxStep numbers them. */
GArray *tcx_lowering_indices(const TcxLowering *lowering, int k);

/* In elements, or 0 if the operand lacks the index. Inputs and the output are stored whole. */
gint64 tcx_lowering_stride(const TcxLowering *lowering, int operand, int index);

TcxStep *tcx_lowering_step(const TcxLowering *lowering, int k);
