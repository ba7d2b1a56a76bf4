#include "engine/run/run.h"

#include "engine/run/device-run.h"
#include "engine/run/host-run.h"
#include "engine/run/scaling.h"

#include <time.h>

TcxRun *tcx_run_new(const TcxExecutable *executable, GError **error)
{
    return executable->config.backend == TCX_BACKEND_GPU ? tcx_device_run_new(executable, error)
                                                         : tcx_host_run_new(executable, error);
}

void tcx_run_free(TcxRun *run)
{
    run->ops->release(run);
    g_clear_pointer(&run->scaling, tcx_scaling_free);
    g_free(run->operands);
    g_free(run);
}

double tcx_run_clock(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

TcxRun *tcx_run_extend(gsize size, const TcxRunOps *ops, const TcxExecutable *executable)
{
    const TcxProblem *problem = executable->plan->problem;
    TcxRun *run = g_malloc0(size);

    run->ops = ops;
    run->executable = run->cursor.executable = executable;
    run->operands = g_new(const void *, problem->n_inputs);
    run->coefficient = problem->coefficient.value;
    for (int index = 0; index < problem->n_indices; index++)
        run->has_no_terms |= problem->indices[index].size == 0;
    return run;
}

gboolean tcx_run_load_tensors(TcxRun *run, gboolean (*load)(TcxRun *run, int input, GError **error),
                              GError **error)
{
    for (int input = 0; input < run->executable->plan->problem->n_inputs; input++) {
        if (run->executable->originals[input] == input && !load(run, input, error))
            return FALSE;
    }
    return TRUE;
}

void tcx_run_take_most(TcxRun *run, double *values, int n)
{
    if (run->ops->take_most)
        run->ops->take_most(values, n);
}

void tcx_run_join_magnitudes(TcxRun *run, TcxMagnitudes *magnitudes)
{
    double all[] = {magnitudes->largest, -magnitudes->least, magnitudes->has_zero,
                    magnitudes->has_nonfinite};

    tcx_run_take_most(run, all, G_N_ELEMENTS(all));
    *magnitudes = (TcxMagnitudes){all[0], -all[1], all[2] > 0, all[3] > 0};
}

int tcx_run_join_faults(TcxRun *run, int faults)
{
    double all[] = {faults & FE_OVERFLOW, faults & FE_UNDERFLOW};

    tcx_run_take_most(run, all, G_N_ELEMENTS(all));
    return (int)all[0] | (int)all[1];
}

static const char *find_input(const TcxRun *run, int input)
{
    return run->inputs ? run->inputs + run->executable->input_offsets[input]
                       : run->external_inputs[input];
}

/* This rank's box. An input lies where the step that reads it wants it. */
static gint64 count_shared(const TcxRun *run, int operand)
{
    const TcxPlan *plan = run->executable->plan;
    const gboolean is_input = operand < plan->problem->n_inputs;
    const int k = is_input ? run->executable->readers[operand] : operand - plan->problem->n_inputs;
    const TcxShare *share = tcx_executable_share(run->executable, k);
    const int tensor = is_input ? tcx_list_find(tcx_plan_step(plan, k)->operands, operand)
                                : share->step->n_operands;
    TcxBox box;

    tcx_grid_box(&share->tensors[tensor].home, share->step, run->rank, &box);
    return tcx_box_elements(&box, share->step, tcx_step_indices(share->step, tensor));
}

TcxArray tcx_run_array(const TcxRun *run, int operand)
{
    const TcxPlan *plan = run->executable->plan;
    const int step = operand - plan->problem->n_inputs;
    TcxArray array;

    if (step < 0)
        array = (TcxArray){
            (void *)find_input(run, operand),
            (gint64)tcx_tensor_size(tcx_problem_input_tensor(plan->problem, operand)).value};
    else if (step == tcx_plan_n_steps(plan) - 1)
        array = (TcxArray){tcx_run_output(run), tcx_run_output_elements(run)};
    else
        array = (TcxArray){tcx_run_result(run, step), tcx_slices_elements(&run->cursor, step)};
    if (tcx_executable_share(run->executable, 0))
        array.count = count_shared(run, operand);
    return array;
}

const void *const *tcx_run_operands(TcxRun *run, int step)
{
    const TcxExecutable *executable = run->executable;
    const TcxList operands = tcx_plan_step(executable->plan, step)->operands;
    const int n_inputs = executable->plan->problem->n_inputs;

    for (int i = 0; i < operands.n; i++)
        run->operands[i] =
            operands.at[i] < n_inputs
                ? find_input(run, operands.at[i]) + tcx_slices_offset(&run->cursor, operands.at[i])
                : tcx_run_result(run, operands.at[i] - n_inputs);
    return run->operands;
}

void *tcx_run_result(const TcxRun *run, int step)
{
    const TcxPlan *plan = run->executable->plan;

    return step == tcx_plan_n_steps(plan) - 1
               ? (char *)tcx_run_output(run) +
                     tcx_slices_offset(&run->cursor, plan->problem->n_inputs)
               : run->arena + run->executable->blocks[step].offset;
}

void *tcx_run_output(const TcxRun *run)
{
    if (run->external_output)
        return run->external_output;
    return run->arena + run->executable->blocks[tcx_plan_n_steps(run->executable->plan) - 1].offset;
}

gint64 tcx_run_output_elements(const TcxRun *run)
{
    return (gint64)tcx_problem_output_size(run->executable->plan->problem).value;
}

gsize tcx_run_output_bytes(const TcxRun *run)
{
    return tcx_run_output_elements(run) * tcx_dtype_size(run->executable->dtype);
}
