#include "engine/run/program.h"

#define MAX_MADDS 0x1p62
#define MAX_BYTES 0x1p52

/* Page rounding, file buffers and the heap; each thread's stack; each tensor's records. */
#define OVERHEAD_BYTES (64 << 10)
#define OVERHEAD_PER_THREAD (24 << 10)
#define OVERHEAD_PER_TENSOR 512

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
        const TcxCount size = tcx_problem_size(plan->problem, indices.at, indices.n);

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

/* A layout is the index of each axis, outermost first. */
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

static void set_strides(TcxStep *step, int tensor, TcxList indices, const GArray *layout)
{
    gint64 stride = 1;

    for (guint axis = layout->len; axis-- > 0;) {
        const int position = tcx_list_find(indices, g_array_index(layout, int, axis));

        if (position >= 0) {
            tcx_step_strides(step, tensor)[position] += stride;
            stride *= step->sizes[position];
        }
    }
}

/* With an index of size 0 the others may be past counting, and all that is left is to clear the
 * result. */
static TcxStep *lower_empty_step(TcxDtype dtype, const TcxPlanStep *from)
{
    TcxStep *step = tcx_step_new(dtype, from->operands.n, 2);

    step->sizes[0] = (gint64)from->size.value;
    tcx_step_strides(step, step->n_operands)[0] = 1;
    return step;
}

static TcxStep *lower_step(const TcxPlan *plan, const GPtrArray *layouts, int k)
{
    const TcxProblem *problem = plan->problem;
    const TcxPlanStep *from = tcx_plan_step(plan, k);
    g_autoptr(GArray) walked = tcx_ids_new();

    if (from->cost.of[TCX_OBJECTIVE_MADDS].value == 0)
        return lower_empty_step(problem->settings.dtype, from);

    for (int i = 0; i < from->result.n + from->summed.n; i++) {
        int index = i < from->result.n ? from->result.at[i] : from->summed.at[i - from->result.n];

        if (problem->indices[index].size > 1)
            tcx_ids_add(walked, index);
    }

    const TcxList indices = tcx_ids_list(walked);
    TcxStep *step = tcx_step_new(problem->settings.dtype, from->operands.n, indices.n);

    for (int i = 0; i < indices.n; i++)
        step->sizes[i] = problem->indices[indices.at[i]].size;
    for (int i = 0; i < from->operands.n; i++)
        set_strides(step, i, indices, layouts->pdata[from->operands.at[i]]);
    set_strides(step, step->n_operands, indices, layouts->pdata[problem->n_inputs + k]);
    return step;
}

static void lower(TcxProgram *program)
{
    const TcxPlan *plan = program->plan;
    const TcxProblem *problem = plan->problem;
    const int n_steps = tcx_plan_n_steps(plan);
    const gint64 element = (gint64)tcx_dtype_size(problem->settings.dtype);
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    program->kernels = g_new0(TcxKernel *, n_steps);
    program->blocks = g_new0(TcxArenaBlock, n_steps);
    for (int input = 0; input < problem->n_inputs; input++)
        g_ptr_array_add(layouts, input_layout(problem, input));

    for (int k = 0; k < n_steps; k++) {
        const TcxPlanStep *from = tcx_plan_step(plan, k);

        g_ptr_array_add(layouts, choose_layout(plan, layouts, k));

        g_autofree TcxStep *step = lower_step(plan, layouts, k);

        program->kernels[k] =
            tcx_backend_ops(program->config.backend)->prepare(step, &program->config.options);
        program->kernel_workspace = MAX(program->kernel_workspace, program->kernels[k]->workspace);
        program->blocks[k].size = tcx_round_up((gint64)from->size.value * element, TCX_ALIGNMENT);
        program->blocks[k].consumer = k;
        for (int i = 0; i < from->operands.n; i++) {
            if (from->operands.at[i] >= problem->n_inputs)
                program->blocks[from->operands.at[i] - problem->n_inputs].consumer = k;
        }
    }
    program->bytes.peak = tcx_count((double)tcx_arena_pack(program->blocks, n_steps));
}

TcxProgram *tcx_program_new(TcxPlan *plan, const TcxConfig *config)
{
    const TcxProblem *problem = plan->problem;
    const double element = (double)tcx_dtype_size(problem->settings.dtype);
    TcxProgram *program = g_new0(TcxProgram, 1);
    TcxBytes *bytes = &program->bytes;

    program->plan = tcx_plan_ref(plan);
    program->config = *config;
    for (int i = 0; i < problem->n_tensors; i++)
        bytes->inputs = tcx_count_add(
            bytes->inputs, tcx_count_times(tcx_tensor_size(&problem->tensors[i]), element));
    bytes->peak = tcx_count_times(plan->cost.of[TCX_OBJECTIVE_PEAK], element);

    program->addressable =
        tcx_count_to_double(tcx_count_add(bytes->inputs, bytes->peak)) < MAX_BYTES &&
        tcx_count_to_double(plan->cost.of[TCX_OBJECTIVE_MADDS]) < MAX_MADDS;
    if (program->addressable)
        lower(program);

    bytes->workspace = tcx_count((double)program->kernel_workspace + OVERHEAD_BYTES +
                                 (double)OVERHEAD_PER_THREAD * config->options.threads +
                                 (double)OVERHEAD_PER_TENSOR * problem->n_inputs);
    bytes->total = tcx_count_add(tcx_count_add(bytes->inputs, bytes->peak), bytes->workspace);
    return program;
}

void tcx_program_free(TcxProgram *program)
{
    for (int k = 0; program->kernels && k < tcx_plan_n_steps(program->plan); k++)
        tcx_backend_ops(program->config.backend)->release(program->kernels[k]);
    g_free(program->kernels);
    g_free(program->blocks);
    tcx_plan_unref(program->plan);
    g_free(program);
}

TcxBytes tcx_predict_bytes(TcxPlan *plan, const TcxConfig *config)
{
    g_autoptr(TcxProgram) program = tcx_program_new(plan, config);

    return program->bytes;
}

gboolean tcx_program_check_fit(const TcxProgram *program, guint64 available, GError **error)
{
    if (tcx_count_compare(program->bytes.total, tcx_count((double)available)) > 0) {
        g_autofree char *needed = tcx_count_format_bytes(program->bytes.total);
        g_autofree char *free_now = g_format_size(available);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "this order needs %s of memory, and %s is available", needed, free_now);
    }
    if (!program->addressable) {
        g_autofree char *madds = tcx_count_format(program->plan->cost.of[TCX_OBJECTIVE_MADDS]);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "this order takes %s multiply-adds, and would never finish", madds);
    }
    return TRUE;
}
