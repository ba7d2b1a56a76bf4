#include "engine/run/external-run.h"

#include "engine/base/memory.h"
#include "engine/run/host-run.h"
#include "engine/run/repeat.h"
#include "engine/run/result.h"

typedef struct {
    TcxRun run;
    const void **inputs;
    double *timings;
    gsize *sizes; /* of the caller's buffers in bytes, the output's last */
} ExternalRun;

static void release(TcxRun *run)
{
    tcx_host_run_release(run);
    g_free(((ExternalRun *)run)->inputs);
    g_free(((ExternalRun *)run)->timings);
    g_free(((ExternalRun *)run)->sizes);
}

static gsize *list_sizes(const TcxProblem *problem)
{
    gsize *sizes = g_new(gsize, problem->n_inputs + 1);

    for (int i = 0; i <= problem->n_inputs; i++) {
        const TcxCount elements = i < problem->n_inputs
                                      ? tcx_tensor_size(tcx_problem_input_tensor(problem, i))
                                      : tcx_problem_output_size(problem);

        sizes[i] = (gsize)tcx_problem_bytes(problem, elements).value;
    }
    return sizes;
}

TcxRun *tcx_external_run_new(const TcxExecutable *executable, GError **error)
{
    static const TcxRunOps ops = {.repeat = tcx_host_run_repeat,
                                  .visit = tcx_host_run_visit,
                                  .release = release,
                                  .survey = tcx_host_run_survey,
                                  .multiply = tcx_host_run_multiply};
    const gboolean copies = executable->config.buffers == TCX_BUFFERS_COPIED;
    const int n_steps = tcx_plan_n_steps(executable->plan);
    const TcxProblem *problem = executable->plan->problem;
    const double external = tcx_count_to_double(
        tcx_problem_bytes(problem, tcx_count_add(tcx_problem_inputs_size(problem),
                                                 tcx_problem_output_size(problem))));
    const guint64 held = executable->addressable ? (guint64)external : 0;

    if (!tcx_executable_check_fit(executable, tcx_memory_available() + held, error))
        return NULL;

    g_autoptr(TcxRun) run = tcx_run_extend(sizeof(ExternalRun), &ops, executable);

    run->external_inputs = ((ExternalRun *)run)->inputs = g_new(const void *, problem->n_inputs);
    ((ExternalRun *)run)->timings = g_new(double, tcx_executable_n_timings(executable));
    ((ExternalRun *)run)->sizes = list_sizes(problem);
    run->inputs = copies ? tcx_memory_allocate(executable->input_bytes) : NULL;
    /* An external output's block comes last, so the arena ends where that would begin. */
    run->arena = tcx_memory_allocate(copies ? (gint64)executable->bytes.peak.value
                                            : executable->blocks[n_steps - 1].offset);
    run->workspace = tcx_memory_allocate((gint64)executable->kernel_workspace);
    if ((run->inputs || !copies) && run->arena && run->workspace)
        return g_steal_pointer(&run);
    tcx_host_run_fail_allocation(executable, error);
    return NULL;
}

static gboolean check_input(const TcxRun *run, int input, const void *buffer, const void *output,
                            GError **error)
{
    const TcxProblem *problem = run->executable->plan->problem;
    const gsize bytes = ((const ExternalRun *)run)->sizes[input];
    const gsize room = ((const ExternalRun *)run)->sizes[problem->n_inputs];
    const guintptr start = MAX((guintptr)buffer, (guintptr)output);

    if (tcx_problem_input_tensor(problem, input)->number)
        return TRUE;
    if (bytes > 0 && !buffer)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "input %d has no buffer", input);
    return start >= MIN((guintptr)buffer + bytes, (guintptr)output + room) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "the output overlaps input %d; give it a buffer of its own", input);
}

typedef struct {
    char *output;
    gsize element;
} Sink;

static void store(gint64 first, gint64 count, const void *elements, gpointer data)
{
    const Sink *sink = data;

    memcpy(sink->output + first * sink->element, elements, count * sink->element);
}

static gboolean compute(TcxRun *run, void *output, GError **error)
{
    Sink sink = {output, tcx_dtype_size(run->executable->plan->problem->settings.dtype)};

    run->external_output = run->inputs ? NULL : output;
    run->checked = FALSE;
    if (run->inputs && !tcx_host_run_load(run, error))
        return FALSE;
    run->load_faults = run->inputs ? tcx_take_range_faults() : 0;
    return tcx_run_repeat(run, ((ExternalRun *)run)->timings, error) &&
           ((run->external_output && !tcx_run_converts_output(run)) ||
            tcx_run_visit_result(run, store, &sink, error));
}

gboolean tcx_external_run_execute(TcxRun *run, const void *const *inputs, void *output,
                                  GError **error)
{
    ExternalRun *own = (ExternalRun *)run;

    if (own->sizes[run->executable->plan->problem->n_inputs] == 0)
        return TRUE;
    if (!output)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "the output has no buffer");
    for (int input = 0; input < run->executable->plan->problem->n_inputs; input++) {
        if (!check_input(run, input, inputs[input], output, error))
            return FALSE;
        /* Kernels take the address even of an empty operand. */
        own->inputs[input] = inputs[input] ? inputs[input] : run->arena;
    }

    /* The caller's flags are left as they were. */
    const int earlier = tcx_take_range_faults();
    const gboolean computed = compute(run, output, error);

    tcx_take_range_faults();
    tcx_raise_range_faults(earlier);
    return computed;
}
