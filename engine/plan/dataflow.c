#include "engine/plan/dataflow.h"

static void clear_step(gpointer step)
{
    g_free(((TcxFlowStep *)step)->tensors);
}

TcxDataflow *tcx_dataflow_new(const gint64 *sizes, int n_indices)
{
    TcxDataflow *flow = g_new(TcxDataflow, 1);

    *flow = (TcxDataflow){n_indices, g_memdup2(sizes, n_indices * sizeof *sizes),
                          g_array_new(FALSE, FALSE, sizeof(TcxFlowTensor)),
                          g_array_new(FALSE, FALSE, sizeof(TcxFlowStep)),
                          g_array_new(FALSE, FALSE, sizeof(TcxSlice))};
    g_array_set_clear_func(flow->steps, clear_step);
    return flow;
}

void tcx_dataflow_free(TcxDataflow *flow)
{
    g_free(flow->sizes);
    g_array_unref(flow->tensors);
    g_array_unref(flow->steps);
    g_array_unref(flow->slices);
    g_free(flow);
}

int tcx_dataflow_add_tensor(TcxDataflow *flow, TcxTensorRole role, TcxList indices)
{
    const TcxFlowTensor tensor = {role, indices, .original = (int)flow->tensors->len};

    g_array_append_val(flow->tensors, tensor);
    return tensor.original;
}

void tcx_dataflow_add_step(TcxDataflow *flow, const TcxAccess *operands, int n_operands, int result,
                           TcxList summed, int level)
{
    const TcxFlowStep step = {n_operands, g_new(TcxAccess, n_operands + 1), summed, level};

    memcpy(step.tensors, operands, n_operands * sizeof *operands);
    step.tensors[n_operands] = (TcxAccess){result, tcx_dataflow_tensor(flow, result)->indices};
    g_array_append_val(flow->steps, step);
}

TcxDataflow *tcx_dataflow_from_plan(const TcxPlan *plan)
{
    const TcxProblem *problem = plan->problem;
    g_autofree gint64 *sizes = tcx_problem_list_sizes(problem);
    g_autofree int *originals = tcx_problem_find_originals(problem);
    g_autofree TcxAccess *operands = g_new(TcxAccess, problem->n_inputs);
    TcxDataflow *flow = tcx_dataflow_new(sizes, problem->n_indices);

    g_array_append_vals(flow->slices, plan->slices->data, plan->slices->len);
    for (int input = 0; input < problem->n_inputs; input++) {
        const TcxTensor *tensor = tcx_problem_input_tensor(problem, input);

        tcx_dataflow_add_tensor(flow, TCX_TENSOR_INPUT,
                                (TcxList){problem->inputs[input].axes, tensor->rank});
        tcx_dataflow_tensor(flow, input)->original = originals[input];
        tcx_dataflow_tensor(flow, input)->fortran = tensor->fortran;
    }
    for (int k = 0; k < tcx_plan_n_steps(plan); k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const int result = tcx_dataflow_add_tensor(
            flow, k + 1 < tcx_plan_n_steps(plan) ? TCX_TENSOR_INTERMEDIATE : TCX_TENSOR_OUTPUT,
            step->result);

        for (int i = 0; i < step->operands.n; i++)
            operands[i] = (TcxAccess){step->operands.at[i],
                                      tcx_dataflow_tensor(flow, step->operands.at[i])->indices};
        tcx_dataflow_add_step(flow, operands, step->operands.n, result, step->summed, step->level);
    }
    return flow;
}

/* What a loop reads from outside it is needed until the loop ends, and all loops end together. */
int *tcx_dataflow_last_uses(const TcxDataflow *flow)
{
    const int end = tcx_dataflow_n_steps(flow) - 1;
    g_autofree int *levels = g_new0(int, flow->tensors->len);
    int *last_uses = g_new0(int, flow->tensors->len);

    for (int k = 0; k <= end; k++) {
        const TcxFlowStep *step = tcx_dataflow_step(flow, k);

        levels[tcx_dataflow_result(flow, k).tensor] = step->level;
        for (int i = 0; i <= step->n_operands; i++) {
            const int tensor = step->tensors[i].tensor;
            const gboolean stays =
                tcx_dataflow_tensor(flow, tensor)->role != TCX_TENSOR_INTERMEDIATE ||
                levels[tensor] < step->level;

            last_uses[tensor] = stays ? end : k;
        }
    }
    return last_uses;
}
