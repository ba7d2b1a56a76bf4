#include "engine/run/run.h"

#include "engine/run/device-run.h"
#include "engine/run/host-run.h"

#include <time.h>

TcxRun *tcx_run_new(const TcxProgram *program, GError **error)
{
    return program->config.backend == TCX_BACKEND_GPU ? tcx_device_run_new(program, error)
                                                      : tcx_host_run_new(program, error);
}

void tcx_run_free(TcxRun *run)
{
    run->ops->release(run);
    g_free(run->operands);
    g_free(run);
}

double tcx_run_clock(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

TcxRun *tcx_run_extend(gsize size, const TcxRunOps *ops, const TcxProgram *program)
{
    TcxRun *run = g_malloc0(size);

    run->ops = ops;
    run->program = run->cursor.program = program;
    run->operands = g_new(const void *, program->plan->problem->n_inputs);
    return run;
}

gboolean tcx_run_load_tensors(TcxRun *run, gboolean (*load)(TcxRun *run, int input, GError **error),
                              GError **error)
{
    const TcxProblem *problem = run->program->plan->problem;
    g_autofree gboolean *loaded = g_new0(gboolean, problem->n_tensors);

    for (int input = 0; input < problem->n_inputs; input++) {
        if (!loaded[problem->inputs[input].tensor] && !load(run, input, error))
            return FALSE;
        loaded[problem->inputs[input].tensor] = TRUE;
    }
    return TRUE;
}

static const char *find_input(const TcxRun *run, int input)
{
    return run->lent_inputs ? run->lent_inputs[input]
                            : run->inputs + run->program->input_offsets[input];
}

const void *const *tcx_run_operands(TcxRun *run, int step)
{
    const TcxProgram *program = run->program;
    const TcxList operands = tcx_plan_step(program->plan, step)->operands;
    const int n_inputs = program->plan->problem->n_inputs;

    for (int i = 0; i < operands.n; i++)
        run->operands[i] =
            operands.at[i] < n_inputs
                ? find_input(run, operands.at[i]) + tcx_slices_offset(&run->cursor, operands.at[i])
                : tcx_run_result(run, operands.at[i] - n_inputs);
    return run->operands;
}

void *tcx_run_result(const TcxRun *run, int step)
{
    const TcxPlan *plan = run->program->plan;

    return step == tcx_plan_n_steps(plan) - 1
               ? (char *)tcx_run_output(run) +
                     tcx_slices_offset(&run->cursor, plan->problem->n_inputs)
               : run->arena + run->program->blocks[step].offset;
}

void *tcx_run_output(const TcxRun *run)
{
    if (run->lent_output)
        return run->lent_output;
    return run->arena + run->program->blocks[tcx_plan_n_steps(run->program->plan) - 1].offset;
}

gint64 tcx_run_output_elements(const TcxRun *run)
{
    return (gint64)tcx_problem_output_size(run->program->plan->problem).value;
}

gsize tcx_run_output_bytes(const TcxRun *run)
{
    return tcx_run_output_elements(run) *
           tcx_dtype_size(run->program->plan->problem->settings.dtype);
}
