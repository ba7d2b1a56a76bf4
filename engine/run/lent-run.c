#include "engine/run/lent-run.h"

#include "engine/run/host-run.h"
#include "engine/run/memory.h"

typedef struct {
    TcxRun run;
    const void **inputs;
    double *seconds; /* by step */
} LentRun;

static void release(TcxRun *run)
{
    tcx_host_run_release(run);
    g_free(((LentRun *)run)->inputs);
    g_free(((LentRun *)run)->seconds);
}

TcxRun *tcx_lent_run_new(const TcxProgram *program, GError **error)
{
    static const TcxRunOps ops = {.release = release};
    const int n_steps = tcx_plan_n_steps(program->plan);
    const TcxProblem *problem = program->plan->problem;
    const double lent = tcx_count_to_double(tcx_count_add(
        program->bytes.inputs, tcx_problem_bytes(problem, tcx_problem_output_size(problem))));
    const guint64 held = program->addressable ? (guint64)lent : 0;

    if (!tcx_program_check_fit(program, tcx_memory_available() + held, error))
        return NULL;

    g_autoptr(TcxRun) run = tcx_run_extend(sizeof(LentRun), &ops, program);

    run->lent_inputs = ((LentRun *)run)->inputs = g_new(const void *, problem->n_inputs);
    ((LentRun *)run)->seconds = g_new(double, n_steps);
    /* The output's block comes last, so the arena ends where that would begin. */
    run->arena = tcx_memory_allocate(program->blocks[n_steps - 1].offset);
    run->workspace = tcx_memory_allocate((gint64)program->kernel_workspace);
    if (run->arena && run->workspace)
        return g_steal_pointer(&run);
    tcx_host_run_fail_allocation(program, error);
    return NULL;
}

static gboolean check_input(const TcxRun *run, int input, const void *buffer, const void *output,
                            GError **error)
{
    const TcxProblem *problem = run->program->plan->problem;
    const TcxCount size = tcx_tensor_size(tcx_problem_input_tensor(problem, input));
    const gsize bytes = (gsize)tcx_problem_bytes(problem, size).value;
    const guintptr start = MAX((guintptr)buffer, (guintptr)output);

    if (bytes > 0 && !buffer)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "input %d has no buffer", input);
    return start >= MIN((guintptr)buffer + bytes, (guintptr)output + tcx_run_output_bytes(run)) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "the output overlaps input %d; give it a buffer of its own", input);
}

gboolean tcx_lent_run_execute(TcxRun *run, const void *const *inputs, void *output, GError **error)
{
    LentRun *own = (LentRun *)run;

    if (tcx_run_output_bytes(run) == 0)
        return TRUE;
    if (!output)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "the output has no buffer");
    for (int input = 0; input < run->program->plan->problem->n_inputs; input++) {
        if (!check_input(run, input, inputs[input], output, error))
            return FALSE;
        /* Kernels take the address even of an empty operand. */
        own->inputs[input] = inputs[input] ? inputs[input] : run->arena;
    }
    run->lent_output = output;
    tcx_host_run_slices(run, 0, 1, own->seconds);
    return TRUE;
}
