#include "engine/run/run.h"

#include "engine/problem/npy.h"
#include "engine/run/memory.h"
#include "engine/run/random.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((gint64)2 << 20)

struct TcxRun {
    const TcxProgram *program;
    const TcxProblem *problem;
    char *inputs;
    char *arena;
    char *workspace;
    gint64 *tensor_offsets;
    const void **operands; /* room for those of any step */
};

static char *allocate(gint64 bytes)
{
    const gboolean huge = bytes >= HUGE_PAGE;
    void *memory = NULL;

    if (posix_memalign(&memory, huge ? HUGE_PAGE : TCX_ALIGNMENT, MAX(bytes, 1)) != 0)
        return NULL;
    /* First touch is ten times as fast on huge pages. */
    if (huge)
        madvise(memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

TcxRun *tcx_run_new(const TcxProgram *program, GError **error)
{
    if (!tcx_program_check_fit(program, tcx_memory_available(), error))
        return NULL;

    const TcxProblem *problem = program->plan->problem;
    const TcxBackendOps *ops = tcx_backend_ops(program->config.backend);
    const gint64 element = (gint64)tcx_dtype_size(problem->settings.dtype);
    g_autoptr(TcxRun) run = g_new0(TcxRun, 1);
    gint64 input_bytes = 0;

    if (ops->start)
        ops->start(&program->config.options);
    run->program = program;
    run->problem = problem;
    run->operands = g_new(const void *, problem->n_inputs);
    run->tensor_offsets = g_new(gint64, problem->n_tensors);
    for (int i = 0; i < problem->n_tensors; i++) {
        run->tensor_offsets[i] = input_bytes;
        input_bytes += tcx_round_up((gint64)tcx_tensor_size(&problem->tensors[i]).value * element,
                                    TCX_ALIGNMENT);
    }

    run->inputs = allocate(input_bytes);
    run->arena = allocate((gint64)program->bytes.peak.value);
    run->workspace = allocate((gint64)program->kernel_workspace);
    if (!run->inputs || !run->arena || !run->workspace) {
        g_autofree char *needed = tcx_count_format_bytes(program->bytes.total);

        tcx_fail(error, TCX_ERROR_CANNOT_RUN, "the system refused the %s that this order needs",
                 needed);
        return NULL;
    }
    return g_steal_pointer(&run);
}

void tcx_run_free(TcxRun *run)
{
    free(run->inputs);
    free(run->arena);
    free(run->workspace);
    g_free(run->tensor_offsets);
    g_free(run->operands);
    g_free(run);
}

void *tcx_run_tensor(const TcxRun *run, int tensor)
{
    return run->inputs + run->tensor_offsets[tensor];
}

static gboolean load_file(const TcxTensor *tensor, TcxDtype dtype, void *data, GError **error)
{
    g_auto(TcxNpyHeader) header = {0};

    if (!tcx_npy_read_header(tensor->path, &header, error))
        return FALSE;
    if (!tcx_tensor_matches(tensor, &header)) {
        g_autofree char *name = g_filename_display_name(tensor->path);

        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "%s: its shape or order has changed since the problem was planned", name);
    }
    return tcx_npy_read_data(tensor->path, &header, dtype, data, error);
}

gboolean tcx_run_load(TcxRun *run, GError **error)
{
    const TcxProblem *problem = run->problem;

    for (int i = 0; i < problem->n_tensors; i++) {
        if (!problem->tensors[i].path)
            tcx_random_fill(problem, i, tcx_run_tensor(run, i));
        else if (!load_file(&problem->tensors[i], problem->settings.dtype, tcx_run_tensor(run, i),
                            error))
            return FALSE;
    }
    return TRUE;
}

static void *result_of(const TcxRun *run, int step)
{
    return run->arena + run->program->blocks[step].offset;
}

void tcx_run_step(TcxRun *run, int step)
{
    const TcxProgram *program = run->program;
    const TcxList operands = tcx_plan_step(program->plan, step)->operands;
    const int n_inputs = run->problem->n_inputs;

    for (int i = 0; i < operands.n; i++)
        run->operands[i] = operands.at[i] < n_inputs
                               ? tcx_run_tensor(run, run->problem->inputs[operands.at[i]].tensor)
                               : result_of(run, operands.at[i] - n_inputs);
    tcx_backend_ops(program->config.backend)
        ->execute(program->kernels[step], run->operands, result_of(run, step), run->workspace);
}

const void *tcx_run_output(const TcxRun *run)
{
    return result_of(run, tcx_plan_n_steps(run->program->plan) - 1);
}

/* An arena long enough to hold a whole huge page starts on one. */
static void discard(char *arena, gint64 begin, gint64 end)
{
    begin = tcx_round_up(begin, HUGE_PAGE);
    end = end / HUGE_PAGE * HUGE_PAGE;
    if (begin < end)
        madvise(arena + begin, end - begin, MADV_DONTNEED);
}

void tcx_run_keep_only_output(TcxRun *run)
{
    const TcxProgram *program = run->program;
    const TcxArenaBlock *output = &program->blocks[tcx_plan_n_steps(program->plan) - 1];

    g_clear_pointer(&run->inputs, free);
    g_clear_pointer(&run->workspace, free);
    discard(run->arena, 0, output->offset);
    discard(run->arena, output->offset + output->size, (gint64)program->bytes.peak.value);
}

gboolean tcx_run_save(const TcxRun *run, const char *path, GError **error)
{
    const TcxProblem *problem = run->problem;
    g_autofree gint64 *shape = g_new(gint64, problem->n_output + 1);

    for (int index = 0; index < problem->n_output; index++)
        shape[index] = problem->indices[index].size;
    return tcx_npy_write(path, problem->settings.dtype, problem->n_output, shape,
                         tcx_run_output(run), error);
}
