#include "engine/lower/executable.h"

#include "engine/lower/layouts.h"
#include "kernels/cpu/schedule.h"
#include "kernels/cuda/backend.h"

#define MAX_MADDS 0x1p62
#define MAX_BYTES 0x1p52

/* Page rounding, file buffers and the heap; each thread's stack; each tensor's records; a timing,
 * as a number and as text. */
#define OVERHEAD_BYTES (64 << 10)
#define OVERHEAD_PER_THREAD (24 << 10)
#define OVERHEAD_PER_TENSOR 512
#define OVERHEAD_PER_TIMING 96

/* What MPI takes for messages and process grids once they are in use. */
#define MPI_OVERHEAD_BYTES (4 << 20)

/* About what a thread packs its blocks into. */
#define USUAL_THREAD_BYTES (4 << 20)

#define LEAST_TUNED_SIZE 16384
#define MOST_TUNED 20
#define TUNING_MARGIN 0.02

/* A device hands out memory in pages of this size. */
#define DEVICE_PAGE_BYTES (2 << 20)

static const TcxBackendOps *choose_ops(const TcxConfig *config, gboolean sliced)
{
    static const TcxBackendOps *const classic[] = {&tcx_cpu_ops, &tcx_simd_ops, &tcx_openmp_ops};

    if (config->backend == TCX_BACKEND_MPI)
        return !sliced ? NULL : config->plain ? &tcx_plain_ops : &tcx_simd_ops;
    if (config->backend == TCX_BACKEND_GPU)
        return config->plain ? &tcx_gpu_plain_ops : &tcx_gpu_ops;
    if (config->plain)
        return &tcx_plain_ops;
    return config->algorithm == TCX_ALGORITHM_STRASSEN ? &tcx_strassen_ops
                                                       : classic[config->backend];
}

/* Where step `from` leaves its result, in the numbers that its reader has for the indices. */
static TcxGrid home_for_reader(const TcxExecutable *executable, const TcxLowering *lowering,
                               int from)
{
    const TcxShare *share = tcx_executable_share(executable, from);
    g_autoptr(GArray) written = tcx_lowering_indices(lowering, from);
    g_autoptr(GArray) read = tcx_lowering_indices(lowering, lowering->consumers[from]);
    TcxGrid home = share->tensors[share->step->n_operands].home;

    G_STATIC_ASSERT(TCX_NO_INDEX == -1);
    for (TcxCut *cut = home.cuts; cut < home.cuts + home.n; cut++) {
        if (cut->index != TCX_NO_INDEX)
            cut->index = tcx_list_find(tcx_ids_list(read), g_array_index(written, int, cut->index));
    }
    return home;
}

static TcxShare *share_step(const TcxExecutable *executable, const TcxLowering *lowering, int k,
                            const TcxStep *step)
{
    const TcxConfig *config = &executable->config;
    const TcxList operands = tcx_plan_step(executable->plan, k)->operands;
    g_autofree TcxGrid *grids = g_new(TcxGrid, operands.n);
    g_autofree const TcxGrid **homes = g_new0(const TcxGrid *, operands.n);

    for (int i = 0; i < operands.n; i++) {
        const int from = operands.at[i] - executable->plan->problem->n_inputs;

        if (from >= 0) {
            grids[i] = home_for_reader(executable, lowering, from);
            homes[i] = &grids[i];
        }
    }
    return tcx_share_new(
        step, homes,
        &(TcxShareOptions){config->ranks, config->force_cannon, config->plain, config->options});
}

static gint64 bytes_of(const TcxExecutable *executable, gint64 elements)
{
    return elements * (gint64)tcx_dtype_size(executable->dtype);
}

static gint64 add_input(TcxExecutable *executable, gint64 elements)
{
    const gint64 offset = executable->input_bytes;

    executable->bytes.inputs.value += (double)bytes_of(executable, elements);
    executable->input_bytes += tcx_round_up(bytes_of(executable, elements), TCX_ALIGNMENT);
    return offset;
}

/* A tensor that appears twice is held once. */
static void place_whole_inputs(TcxExecutable *executable)
{
    const TcxProblem *problem = executable->plan->problem;

    for (int input = 0; input < problem->n_inputs; input++) {
        const TcxCount size = tcx_tensor_size(tcx_problem_input_tensor(problem, input));

        executable->input_offsets[input] =
            executable->originals[input] == input
                ? add_input(executable, (gint64)size.value)
                : executable->input_offsets[executable->originals[input]];
    }
}

static void place_shared_inputs(TcxExecutable *executable)
{
    executable->readers = g_new0(int, executable->plan->problem->n_inputs);
    for (int k = 0; k < tcx_plan_n_steps(executable->plan); k++) {
        const TcxList operands = tcx_plan_step(executable->plan, k)->operands;

        for (int i = 0; i < operands.n; i++) {
            if (operands.at[i] >= executable->plan->problem->n_inputs)
                continue;
            executable->readers[operands.at[i]] = k;
            executable->input_offsets[operands.at[i]] = add_input(
                executable, tcx_share_home_elements(tcx_executable_share(executable, k), i));
        }
    }
}

static void release_kernels(TcxExecutable *executable)
{
    for (int i = 0;
         executable->kernels && i < executable->n_shapes * tcx_plan_n_steps(executable->plan);
         i++) {
        if (executable->ops)
            executable->ops->release(executable->kernels[i]);
        else
            tcx_share_free((TcxShare *)executable->kernels[i]);
    }
    g_clear_pointer(&executable->kernels, g_free);
}

static void set_shape(const TcxExecutable *executable, TcxLowering *lowering, int shape)
{
    const TcxPlan *plan = executable->plan;

    for (int loop = 0; loop < tcx_plan_n_sliced(plan); loop++) {
        const TcxSlice *slice = tcx_plan_slice(plan, loop);

        lowering->sizes[slice->index] =
            shape & executable->short_shapes[loop]
                ? plan->problem->indices[slice->index].size % slice->chunk
                : slice->chunk;
    }
}

static void prepare_kernels(TcxExecutable *executable, TcxLowering *lowering)
{
    const int n_steps = tcx_plan_n_steps(executable->plan);

    release_kernels(executable);
    executable->kernels = g_new0(TcxKernel *, (gsize)executable->n_shapes * n_steps);
    executable->kernel_workspace = executable->ops ? 0 : 2 * TCX_STAGE_BYTES + TCX_SLAB_BYTES;
    for (int shape = executable->n_shapes - 1; shape >= 0; shape--) {
        set_shape(executable, lowering, shape);
        for (int k = 0; k < n_steps; k++) {
            if (tcx_fusion_of(executable->fusions, k))
                continue;

            g_autofree TcxStep *step = tcx_lowering_step(lowering, k);
            TcxKernel *kernel = executable->ops
                                    ? executable->ops->prepare(step, &executable->config.options)
                                    : &share_step(executable, lowering, k, step)->kernel;

            executable->kernels[shape * n_steps + k] = kernel;
            executable->kernel_workspace = MAX(executable->kernel_workspace, kernel->workspace);
        }
    }
    for (guint i = 0; executable->fusions && i < executable->fusions->len; i++) {
        const gsize workspace =
            tcx_fusion_prepare(executable->fusions->pdata[i], lowering, executable->ops,
                               &executable->config.options, executable->kernels);

        executable->kernel_workspace = MAX(executable->kernel_workspace, workspace);
    }
}

static void set_up_loops(TcxExecutable *executable, TcxLowering *lowering)
{
    const TcxPlan *plan = executable->plan;
    const TcxProblem *problem = plan->problem;
    const int n_loops = tcx_plan_n_sliced(plan);

    executable->n_shapes = 1;
    executable->chunk_bytes = g_new0(gint64, (gsize)(problem->n_inputs + 1) * n_loops);
    for (int loop = 0; loop < n_loops; loop++) {
        const TcxSlice *slice = tcx_plan_slice(plan, loop);

        if (problem->indices[slice->index].size % slice->chunk != 0) {
            executable->short_shapes[loop] = executable->n_shapes;
            executable->n_shapes *= 2;
        }
        executable->adds |=
            slice->index >= problem->n_output || executable->config.backend == TCX_BACKEND_MPI;
        for (int tensor = 0; tensor <= problem->n_inputs; tensor++) {
            const int operand =
                tensor < problem->n_inputs ? tensor : tensor + tcx_plan_n_steps(plan) - 1;

            executable->chunk_bytes[tensor * n_loops + loop] = bytes_of(
                executable, slice->chunk * tcx_lowering_stride(lowering, operand, slice->index));
        }
    }
    lowering->adds = executable->adds;
}

/* What a fusion passes on needs no block, and what it reads is needed until it ends. */
static void fuse_block(TcxExecutable *executable, int k)
{
    TcxArenaBlock *block = &executable->blocks[k];
    const TcxFusion *own = tcx_fusion_of(executable->fusions, k);
    const TcxFusion *reader = tcx_fusion_of(executable->fusions, block->consumer);

    if (own && k < own->last)
        block->size = 0;
    else if (reader)
        block->consumer = MAX(reader->last, k);
}

/* A result from outside a loop is needed until the loop is over. The output of a sliced run is
 * needed all along, and an external one is no scratch, so they lie beyond the rest. */
static void place_results(TcxExecutable *executable, const TcxLowering *lowering)
{
    const TcxPlan *plan = executable->plan;
    const int last = tcx_plan_n_steps(plan) - 1;
    const gboolean apart =
        tcx_plan_n_sliced(plan) > 0 || executable->config.buffers == TCX_BUFFERS_EXTERNAL;

    g_free(executable->blocks);
    executable->blocks = g_new0(TcxArenaBlock, last + 1);
    for (int k = 0; k <= last; k++) {
        const TcxShare *share = tcx_executable_share(executable, k);
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const gint64 elements = share ? tcx_share_home_elements(share, share->step->n_operands)
                                      : (gint64)step->size.value;

        executable->blocks[k].size =
            apart && k == last ? 0 : tcx_round_up(bytes_of(executable, elements), TCX_ALIGNMENT);
        executable->blocks[k].consumer =
            step->level < tcx_plan_step(plan, lowering->consumers[k])->level
                ? last
                : lowering->consumers[k];
        fuse_block(executable, k);
    }

    gint64 size = tcx_arena_pack(executable->blocks, last + 1);

    if (apart) {
        executable->blocks[last].offset = size;
        executable->blocks[last].size =
            tcx_round_up(bytes_of(executable, (gint64)tcx_problem_output_size(plan->problem).value),
                         TCX_ALIGNMENT);
        size += executable->blocks[last].size;
    }
    executable->bytes.peak = tcx_count((double)size);
}

double tcx_executable_least_workspace(const TcxProblem *problem, const TcxConfig *config)
{
    double tensors = (double)OVERHEAD_PER_TENSOR * problem->n_inputs;

    if (config->buffers == TCX_BUFFERS_COPIED)
        tensors += tcx_count_to_double(
            tcx_problem_bytes(problem, tcx_count_add(tcx_problem_inputs_size(problem),
                                                     tcx_problem_output_size(problem))));
    if (config->backend == TCX_BACKEND_GPU)
        return tensors + DEVICE_PAGE_BYTES + TCX_CUDA_MOST_SURVEYS * sizeof(TcxCudaSurvey);
    return tensors + OVERHEAD_BYTES +
           (config->backend == TCX_BACKEND_MPI ? MPI_OVERHEAD_BYTES : 0) +
           (double)OVERHEAD_PER_THREAD * config->options.threads;
}

double tcx_executable_usual_workspace(const TcxConfig *config)
{
    return (double)USUAL_THREAD_BYTES * config->options.threads;
}

static void add_up(TcxExecutable *executable)
{
    TcxBytes *bytes = &executable->bytes;
    const gsize timings =
        executable->config.backend == TCX_BACKEND_GPU ? 0 : tcx_executable_n_timings(executable);

    bytes->workspace = tcx_count(
        (double)executable->kernel_workspace + (double)OVERHEAD_PER_TIMING * (double)timings +
        tcx_executable_least_workspace(executable->plan->problem, &executable->config));
    bytes->total = tcx_count_add(tcx_count_add(bytes->inputs, bytes->peak), bytes->workspace);
}

/* cuBLAS takes only some layouts. The processor's kernels take any, so there the choice is worth
 * its time only for large tensors. */
static void choose_layouts(const TcxExecutable *executable, TcxLowering *lowering)
{
    const TcxKernelOptions *options = &executable->config.options;

    if (executable->ops == &tcx_gpu_ops)
        tcx_tune_layouts(lowering, &(TcxTuning){tcx_cuda_cost, options, .most = G_MAXINT});
    else if (!executable->config.plain && executable->config.backend != TCX_BACKEND_GPU)
        tcx_tune_layouts(lowering, &(TcxTuning){tcx_schedule_cost, options, LEAST_TUNED_SIZE,
                                                MOST_TUNED, TUNING_MARGIN});
}

static gboolean may_fuse(const TcxExecutable *executable)
{
    const TcxConfig *config = &executable->config;

    return config->backend <= TCX_BACKEND_OPENMP && config->algorithm == TCX_ALGORITHM_CLASSIC &&
           !config->plain && executable->plan->strategy == TCX_STRATEGY_ORDER &&
           tcx_plan_n_sliced(executable->plan) == 0;
}

static void lower(TcxExecutable *executable)
{
    const gint64 limit = tcx_config_limit(&executable->config, executable->plan->problem);
    g_auto(TcxLowering) lowering = {0};

    tcx_lowering_init(&lowering, executable->plan, executable->dtype);
    set_up_loops(executable, &lowering);
    choose_layouts(executable, &lowering);
    if (may_fuse(executable))
        executable->fusions = tcx_find_fusions(&lowering, &executable->config.options);
    prepare_kernels(executable, &lowering);
    place_results(executable, &lowering);

    executable->input_offsets = g_new0(gint64, executable->plan->problem->n_inputs);
    executable->bytes.inputs = tcx_count(0);
    (executable->ops ? place_whole_inputs : place_shared_inputs)(executable);
    add_up(executable);

    /* A fusion holds its two ends at once, and its workspace does not shrink. */
    if (limit > 0 && executable->bytes.total.value > (double)limit && executable->fusions &&
        executable->fusions->len > 0) {
        g_ptr_array_set_size(executable->fusions, 0);
        prepare_kernels(executable, &lowering);
        place_results(executable, &lowering);
        add_up(executable);
    }

    const gint64 excess = (gint64)executable->bytes.total.value - limit;

    if (limit > 0 && excess > 0) {
        executable->config.options.workspace_limit =
            MAX((gint64)executable->kernel_workspace - excess, 1);
        prepare_kernels(executable, &lowering);
    }
}

TcxExecutable *tcx_executable_new(const TcxPlan *plan, const TcxConfig *config)
{
    const TcxProblem *problem = plan->problem;
    const TcxDtype dtype = tcx_config_dtype(config, problem->settings.dtype);
    const double element = (double)tcx_dtype_size(dtype);
    TcxExecutable *executable = g_new0(TcxExecutable, 1);
    TcxBytes *bytes = &executable->bytes;

    executable->plan = tcx_plan_ref(plan);
    executable->config = *config;
    executable->config.options.workspace_limit = 0;
    executable->dtype = dtype;
    if (!tcx_dtype_is_tuned(dtype)) {
        executable->config.plain = TRUE;
        executable->config.algorithm = TCX_ALGORITHM_CLASSIC;
        executable->config.force_cannon = FALSE;
    }
    executable->ops = choose_ops(&executable->config, tcx_plan_n_sliced(plan) > 0);
    executable->originals = tcx_problem_find_originals(problem);
    bytes->inputs = tcx_count_times(tcx_problem_inputs_size(problem), element);
    bytes->peak = tcx_count_times(tcx_plan_held(plan), element);

    executable->addressable =
        tcx_count_to_double(tcx_count_add(bytes->inputs, bytes->peak)) < MAX_BYTES &&
        tcx_count_to_double(plan->cost.of[TCX_OBJECTIVE_MADDS]) < MAX_MADDS;
    if (executable->addressable)
        lower(executable);
    add_up(executable);
    return executable;
}

void tcx_executable_free(TcxExecutable *executable)
{
    release_kernels(executable);
    g_clear_pointer(&executable->fusions, g_ptr_array_unref);
    g_free(executable->chunk_bytes);
    g_free(executable->input_offsets);
    g_free(executable->originals);
    g_free(executable->readers);
    g_free(executable->blocks);
    tcx_plan_unref(executable->plan);
    g_free(executable);
}

TcxBytes tcx_predict_bytes(const TcxPlan *plan, const TcxConfig *config)
{
    g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, config);

    return executable->bytes;
}

static const char *subject_of(const TcxExecutable *executable)
{
    static const char *const subjects[] = {"this order", "the full strategy",
                                           "the direct strategy"};

    return subjects[executable->plan->strategy];
}

static gboolean check_bytes(const TcxExecutable *executable, guint64 most, const char *what,
                            GError **error)
{
    if (tcx_count_compare(executable->bytes.total, tcx_count((double)most)) <= 0)
        return TRUE;

    g_autofree char *needed = tcx_count_format_bytes(executable->bytes.total);
    g_autofree char *allowed = g_format_size(most);

    return tcx_fail(error, TCX_ERROR_CANNOT_RUN, "%s needs %s of memory%s, and %s is %s",
                    subject_of(executable), needed, tcx_config_memory_place(&executable->config),
                    allowed, what);
}

gboolean tcx_executable_check_limit(const TcxExecutable *executable, GError **error)
{
    const gint64 limit = executable->plan->problem->settings.memory_limit;

    return limit == 0 || check_bytes(executable, limit, "the limit", error);
}

gboolean tcx_executable_check_fit(const TcxExecutable *executable, guint64 available,
                                  GError **error)
{
    if (!check_bytes(executable, available, "available", error))
        return FALSE;
    if (!executable->addressable) {
        g_autofree char *madds = tcx_count_format(executable->plan->cost.of[TCX_OBJECTIVE_MADDS]);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "%s takes %s multiply-adds, and would never finish", subject_of(executable),
                        madds);
    }
    return TRUE;
}
