/* Tensors and the steps that read and write them: what is lowered to an executable. A plan gives a
 * tree, but here a tensor may have any number of readers, and there may be several outputs.
 *
 * A dataflow borrows every list that it is given. */
#pragma once

#include "engine/plan/plan.h"

typedef enum {
    TCX_TENSOR_INPUT,
    TCX_TENSOR_INTERMEDIATE,
    TCX_TENSOR_OUTPUT,
} TcxTensorRole;

typedef struct {
    TcxTensorRole role;
    TcxList indices; /* by axis; an input's may repeat, or be TCX_BROADCAST */
    /* These three are for inputs. */
    int original;          /* the first tensor that has the same values, which may be this one */
    gboolean fortran;      /* its first axis is the innermost */
    const gint64 *strides; /* in elements, by axis, and none negative; NULL if it is dense */
} TcxFlowTensor;

/* A tensor as one step reads it. A step may give the axes other indices of the same sizes, as long
 * as sliced indices stay as they are and only an input has one twice. */
typedef struct {
    int tensor;
    TcxList indices;
} TcxAccess;

typedef struct {
    int n_operands;
    TcxAccess *tensors; /* the operands, and then the result, which no other step writes */
    TcxList summed;
    int level; /* the loops over slices that it is inside; no later step has fewer */
} TcxFlowStep;

/* With slices, each output is written inside all the loops, depends on every sliced index, and is
 * read by no step. */
typedef struct {
    int n_indices;
    gint64 *sizes; /* by index, whole */
    GArray *tensors;
    GArray *steps;
    GArray *slices; /* of TcxSlice, the outermost loop first */
} TcxDataflow;

TcxDataflow *tcx_dataflow_new(const gint64 *sizes, int n_indices);
/* Its tensors are numbered as the plan's operands are. */
TcxDataflow *tcx_dataflow_from_plan(const TcxPlan *plan);
void tcx_dataflow_free(TcxDataflow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxDataflow, tcx_dataflow_free)

/* Returns its number. */
int tcx_dataflow_add_tensor(TcxDataflow *flow, TcxTensorRole role, TcxList indices);
void tcx_dataflow_add_step(TcxDataflow *flow, const TcxAccess *operands, int n_operands, int result,
                           TcxList summed, int level);

static inline TcxFlowTensor *tcx_dataflow_tensor(const TcxDataflow *flow, int tensor)
{
    return &g_array_index(flow->tensors, TcxFlowTensor, tensor);
}

static inline const TcxFlowStep *tcx_dataflow_step(const TcxDataflow *flow, int k)
{
    return &g_array_index(flow->steps, TcxFlowStep, k);
}

static inline TcxAccess tcx_dataflow_result(const TcxDataflow *flow, int k)
{
    return tcx_dataflow_step(flow, k)->tensors[tcx_dataflow_step(flow, k)->n_operands];
}

static inline int tcx_dataflow_n_steps(const TcxDataflow *flow)
{
    return (int)flow->steps->len;
}

/* By tensor: the last step during which it must be in memory. Free with g_free(). */
int *tcx_dataflow_last_uses(const TcxDataflow *flow);
