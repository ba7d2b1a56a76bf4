#include "engine/lower/lowering.h"

/* An intermediate is laid out with the indices of its largest operand innermost and in that
 * operand's order, so that the step reads and writes the same way through memory. */
static GArray *choose_layout(const TcxPlan *plan, const GPtrArray *layouts, int k)
{
    const TcxPlanStep *step = tcx_plan_step(plan, k);
    GArray *layout = tcx_ids_new();
    TcxList leader = {NULL, 0};
    TcxCount most = tcx_count(0);

    for (int i = 0; k < tcx_plan_n_steps(plan) - 1 && i < step->operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(plan, step->operands.at[i]);
        const TcxCount size = tcx_problem_size(plan->slice, indices.at, indices.n);

        if (tcx_count_compare(size, most) > 0) {
            most = size;
            leader = tcx_ids_list(layouts->pdata[step->operands.at[i]]);
        }
    }
    for (int i = 0; i < step->result.n; i++) {
        if (tcx_list_find(leader, step->result.at[i]) < 0)
            tcx_ids_add(layout, step->result.at[i]);
    }
    for (int i = 0; i < leader.n; i++) {
        if (tcx_list_find(step->result, leader.at[i]) >= 0 &&
            tcx_list_find(leader, leader.at[i]) == i)
            tcx_ids_add(layout, leader.at[i]);
    }
    return layout;
}

static GArray *input_layout(const TcxProblem *problem, int input)
{
    const TcxTensor *tensor = tcx_problem_input_tensor(problem, input);
    GArray *layout = tcx_ids_new();

    for (int axis = 0; axis < tensor->rank; axis++) {
        int index = problem->inputs[input].axes[tensor->fortran ? tensor->rank - 1 - axis : axis];

        if (index != TCX_BROADCAST)
            tcx_ids_add(layout, index);
    }
    return layout;
}

static gint64 extent(const TcxLowering *lowering, int operand, int index)
{
    const TcxProblem *problem = lowering->plan->problem;
    const gboolean whole =
        operand < problem->n_inputs || operand == (int)lowering->layouts->len - 1;

    return whole ? problem->indices[index].size : lowering->sizes[index];
}

gint64 tcx_lowering_stride(const TcxLowering *lowering, int operand, int index)
{
    const TcxList layout = tcx_ids_list(lowering->layouts->pdata[operand]);
    gint64 stride = 1;
    gint64 sum = 0;

    for (int axis = layout.n; axis-- > 0; stride *= extent(lowering, operand, layout.at[axis]))
        sum += layout.at[axis] == index ? stride : 0;
    return sum;
}

static void set_strides(const TcxLowering *lowering, TcxStep *step, int tensor, TcxList indices,
                        int operand, gboolean empty)
{
    const TcxList layout = tcx_ids_list(lowering->layouts->pdata[operand]);
    gint64 stride = 1;

    for (int axis = layout.n; axis-- > 0;) {
        const int position = tcx_list_find(indices, layout.at[axis]);

        if (position >= 0)
            tcx_step_strides(step, tensor)[position] += stride;
        if (position >= 0 || !empty)
            stride *= extent(lowering, operand, layout.at[axis]);
    }
}

void tcx_lowering_init(TcxLowering *lowering, const TcxPlan *plan, TcxDtype dtype)
{
    const int n_inputs = plan->problem->n_inputs;

    lowering->plan = plan;
    lowering->dtype = dtype;
    lowering->layouts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    lowering->consumers = tcx_plan_consumers(plan);
    lowering->sizes = tcx_problem_list_sizes(plan->slice);
    for (int input = 0; input < n_inputs; input++)
        g_ptr_array_add(lowering->layouts, input_layout(plan->problem, input));
    for (int k = 0; k < tcx_plan_n_steps(plan); k++)
        g_ptr_array_add(lowering->layouts, choose_layout(plan, lowering->layouts, k));
}

void tcx_lowering_clear(TcxLowering *lowering)
{
    g_clear_pointer(&lowering->layouts, g_ptr_array_unref);
    g_clear_pointer(&lowering->consumers, g_free);
    g_clear_pointer(&lowering->sizes, g_free);
}

static gboolean is_empty(const TcxPlanStep *step)
{
    return step->cost.of[TCX_OBJECTIVE_MADDS].value == 0;
}

/* Beside an index of size 0 the others may be past counting, and all that is left to do is to clear
 * the result. So such a step walks one index of size 0, and those of a result that has elements. */
GArray *tcx_lowering_indices(const TcxLowering *lowering, int k)
{
    const TcxPlanStep *step = tcx_plan_step(lowering->plan, k);
    GArray *walked = tcx_ids_new();
    gboolean has_zero = FALSE;

    for (int i = 0; i < step->result.n + step->summed.n; i++) {
        const gboolean kept = i < step->result.n;
        const int index = kept ? step->result.at[i] : step->summed.at[i - step->result.n];
        const gint64 size = lowering->sizes[index];

        if (size == 0 ? !has_zero : size > 1 && (kept ? step->size.value > 0 : !is_empty(step)))
            tcx_ids_add(walked, index);
        has_zero |= size == 0;
    }
    return walked;
}

TcxStep *tcx_lowering_step(const TcxLowering *lowering, int k)
{
    const TcxProblem *problem = lowering->plan->problem;
    const TcxPlanStep *from = tcx_plan_step(lowering->plan, k);
    g_autoptr(GArray) walked = tcx_lowering_indices(lowering, k);
    const TcxList indices = tcx_ids_list(walked);
    TcxStep *step = tcx_step_new(lowering->dtype, from->operands.n, indices.n);

    for (int i = 0; i < indices.n; i++)
        step->sizes[i] = lowering->sizes[indices.at[i]];
    for (int i = 0; !is_empty(from) && i < from->operands.n; i++)
        set_strides(lowering, step, i, indices, from->operands.at[i], FALSE);
    set_strides(lowering, step, step->n_operands, indices, problem->n_inputs + k, is_empty(from));
    if (k == tcx_plan_n_steps(lowering->plan) - 1) {
        step->accumulate = lowering->adds;
        for (int index = 0; index < problem->n_output; index++)
            step->gapped |= lowering->sizes[index] < problem->indices[index].size;
    }
    return step;
}
