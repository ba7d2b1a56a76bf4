#include "engine/run/host-run.h"

#include "engine/base/memory.h"
#include "engine/run/fused-run.h"
#include "engine/run/input.h"
#include "engine/run/scaling.h"

#include <malloc.h>

gboolean tcx_host_run_allocate(TcxRun *run, guint64 available, GError **error)
{
    const TcxExecutable *executable = run->executable;

    if (!tcx_executable_check_fit(executable, available, error))
        return FALSE;

    /* Memory that is free but still resident would hide that much of the run's. */
    malloc_trim(0);
    tcx_memory_reset_high_water();
    run->bare_bytes = tcx_memory_high_water();

    run->inputs = tcx_memory_allocate(executable->input_bytes);
    run->arena = tcx_memory_allocate((gint64)executable->bytes.peak.value);
    run->workspace = tcx_memory_allocate((gint64)executable->kernel_workspace);
    return (run->inputs && run->arena && run->workspace) ||
           tcx_host_run_fail_allocation(executable, error);
}

gboolean tcx_host_run_fail_allocation(const TcxExecutable *executable, GError **error)
{
    g_autofree char *needed = tcx_count_format_bytes(executable->bytes.total);

    return tcx_fail(error, TCX_ERROR_CANNOT_RUN, "the system refused the %s that this order needs",
                    needed);
}

gint64 tcx_host_run_measure(TcxRun *run)
{
    return tcx_memory_high_water() - run->bare_bytes;
}

void tcx_host_run_finish(TcxRun *run)
{
    const TcxExecutable *executable = run->executable;
    const TcxArenaBlock *output = &executable->blocks[tcx_plan_n_steps(executable->plan) - 1];

    tcx_memory_discard(run->inputs, 0, executable->input_bytes);
    tcx_memory_discard(run->workspace, 0, (gint64)executable->kernel_workspace);
    tcx_memory_discard(run->arena, 0, output->offset);
    tcx_memory_discard(run->arena, output->offset + output->size,
                       (gint64)executable->bytes.peak.value);
}

void tcx_host_run_release(TcxRun *run)
{
    free(run->inputs);
    free(run->arena);
    free(run->workspace);
}

static gboolean read_input(TcxRun *run, int input, GError **error)
{
    const TcxProblem *problem = run->executable->plan->problem;
    const gint64 count = (gint64)tcx_tensor_size(tcx_problem_input_tensor(problem, input)).value;
    g_auto(TcxReader) reader = {0};

    return tcx_reader_open(&reader, run, input, error) &&
           tcx_reader_read(&reader, 0, count, run->inputs + run->executable->input_offsets[input],
                           error);
}

gboolean tcx_host_run_load(TcxRun *run, GError **error)
{
    return tcx_run_load_tensors(run, read_input, error);
}

gboolean tcx_host_run_survey(TcxRun *run, TcxArray array, TcxMagnitudes *magnitudes, GError **error)
{
    tcx_magnitudes_add(magnitudes, run->executable->dtype, array.data, array.count);
    return TRUE;
}

gboolean tcx_host_run_multiply(TcxRun *run, TcxArray array, double factor, GError **error)
{
    tcx_multiply_elements(run->executable->dtype, array.data, array.count, factor);
    return TRUE;
}

/* Nobody reads the times of a run on a caller's buffers, and a small one would feel the clock. */
static double read_clock(const TcxRun *run)
{
    return run->external_inputs ? 0 : tcx_run_clock();
}

double tcx_host_run_slices(TcxRun *run, int share, int ways, double *seconds)
{
    const TcxExecutable *executable = run->executable;
    const int n_steps = tcx_plan_n_steps(executable->plan);
    const double start = read_clock(run);

    memset(seconds, 0, n_steps * sizeof *seconds);
    if (run->scaling)
        tcx_scaling_begin(run->scaling);
    if (tcx_run_clears_output(run))
        memset(tcx_run_output(run), 0, tcx_run_output_bytes(run));

    double mark = executable->adds ? read_clock(run) : start;

    seconds[n_steps - 1] = mark - start;
    for (tcx_slices_begin(&run->cursor, executable, share, ways); tcx_slices_next(&run->cursor);) {
        for (int k = run->cursor.first_step; k < n_steps; k++) {
            if (run->on_step)
                run->on_step(k, mark, run->on_step_data);

            const TcxFusion *fusion = tcx_fusion_of(executable->fusions, k);

            if (run->scaling)
                tcx_scaling_before(run->scaling, k, fusion ? fusion->last : k, NULL);
            if (fusion) {
                tcx_fused_run(run, fusion, seconds);
                k = fusion->last;
                mark = read_clock(run);
            } else {
                executable->ops->execute(tcx_slices_kernel(&run->cursor, k),
                                         tcx_run_operands(run, k), tcx_run_result(run, k),
                                         run->workspace);
            }
            if (run->scaling)
                tcx_scaling_after(run->scaling, k, NULL);

            const double end = read_clock(run);

            seconds[k] += end - mark;
            mark = end;
        }
    }
    return mark - start;
}

gboolean tcx_host_run_repeat(TcxRun *run, double *timings, GError **error)
{
    timings[0] = tcx_host_run_slices(run, 0, 1, timings + 1);
    return TRUE;
}

gboolean tcx_host_run_visit(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error)
{
    func(0, tcx_run_output_elements(run), tcx_run_output(run), data);
    return TRUE;
}

TcxRun *tcx_host_run_new(const TcxExecutable *executable, GError **error)
{
    static const TcxRunOps ops = {tcx_host_run_load,   tcx_host_run_repeat,
                                  tcx_host_run_visit,  tcx_host_run_measure,
                                  tcx_host_run_finish, tcx_host_run_release,
                                  tcx_host_run_survey, .multiply = tcx_host_run_multiply};
    g_autoptr(TcxRun) run = tcx_run_extend(sizeof(TcxRun), &ops, executable);

    if (!tcx_host_run_allocate(run, tcx_memory_available(), error))
        return NULL;
    if (executable->ops->start)
        executable->ops->start(&executable->config.options);
    return g_steal_pointer(&run);
}
