#include "engine/run/program.h"

#include "engine/run/layouts.h"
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
static TcxGrid home_for_reader(const TcxProgram *program, const TcxLowering *lowering, int from)
{
    const TcxShare *share = tcx_program_share(program, from);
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

static TcxShare *share_step(const TcxProgram *program, const TcxLowering *lowering, int k,
                            const TcxStep *step)
{
    const TcxConfig *config = &program->config;
    const TcxList operands = tcx_plan_step(program->plan, k)->operands;
    g_autofree TcxGrid *grids = g_new(TcxGrid, operands.n);
    g_autofree const TcxGrid **homes = g_new0(const TcxGrid *, operands.n);

    for (int i = 0; i < operands.n; i++) {
        const int from = operands.at[i] - program->plan->problem->n_inputs;

        if (from >= 0) {
            grids[i] = home_for_reader(program, lowering, from);
            homes[i] = &grids[i];
        }
    }
    return tcx_share_new(
        step, homes,
        &(TcxShareOptions){config->ranks, config->force_cannon, config->plain, config->options});
}

static gint64 bytes_of(const TcxProgram *program, gint64 elements)
{
    return elements * (gint64)tcx_dtype_size(program->dtype);
}

static gint64 add_input(TcxProgram *program, gint64 elements)
{
    const gint64 offset = program->input_room;

    program->bytes.inputs.value += (double)bytes_of(program, elements);
    program->input_room += tcx_round_up(bytes_of(program, elements), TCX_ALIGNMENT);
    return offset;
}

/* A tensor that appears twice is held once. */
static void place_whole_inputs(TcxProgram *program)
{
    const TcxProblem *problem = program->plan->problem;

    for (int input = 0; input < problem->n_inputs; input++) {
        const TcxCount size = tcx_tensor_size(tcx_problem_input_tensor(problem, input));

        program->input_offsets[input] = program->originals[input] == input
                                            ? add_input(program, (gint64)size.value)
                                            : program->input_offsets[program->originals[input]];
    }
}

static void place_shared_inputs(TcxProgram *program)
{
    program->readers = g_new0(int, program->plan->problem->n_inputs);
    for (int k = 0; k < tcx_plan_n_steps(program->plan); k++) {
        const TcxList operands = tcx_plan_step(program->plan, k)->operands;

        for (int i = 0; i < operands.n; i++) {
            if (operands.at[i] >= program->plan->problem->n_inputs)
                continue;
            program->readers[operands.at[i]] = k;
            program->input_offsets[operands.at[i]] =
                add_input(program, tcx_share_home_elements(tcx_program_share(program, k), i));
        }
    }
}

static void release_kernels(TcxProgram *program)
{
    for (int i = 0; program->kernels && i < program->n_shapes * tcx_plan_n_steps(program->plan);
         i++) {
        if (program->ops)
            program->ops->release(program->kernels[i]);
        else
            tcx_share_free((TcxShare *)program->kernels[i]);
    }
    g_clear_pointer(&program->kernels, g_free);
}

static void set_shape(const TcxProgram *program, TcxLowering *lowering, int shape)
{
    const TcxPlan *plan = program->plan;

    for (int loop = 0; loop < tcx_plan_n_sliced(plan); loop++) {
        const TcxSlice *slice = tcx_plan_slice(plan, loop);

        lowering->sizes[slice->index] =
            shape & program->short_shapes[loop]
                ? plan->problem->indices[slice->index].size % slice->chunk
                : slice->chunk;
    }
}

static void prepare_kernels(TcxProgram *program, TcxLowering *lowering)
{
    const int n_steps = tcx_plan_n_steps(program->plan);

    release_kernels(program);
    program->kernels = g_new0(TcxKernel *, (gsize)program->n_shapes * n_steps);
    program->kernel_workspace = program->ops ? 0 : 2 * TCX_STAGE_BYTES + TCX_SLAB_BYTES;
    for (int shape = program->n_shapes - 1; shape >= 0; shape--) {
        set_shape(program, lowering, shape);
        for (int k = 0; k < n_steps; k++) {
            if (tcx_fusion_of(program->fusions, k))
                continue;

            g_autofree TcxStep *step = tcx_lowering_step(lowering, k);
            TcxKernel *kernel = program->ops ? program->ops->prepare(step, &program->config.options)
                                             : &share_step(program, lowering, k, step)->kernel;

            program->kernels[shape * n_steps + k] = kernel;
            program->kernel_workspace = MAX(program->kernel_workspace, kernel->workspace);
        }
    }
    for (guint i = 0; program->fusions && i < program->fusions->len; i++) {
        const gsize workspace =
            tcx_fusion_prepare(program->fusions->pdata[i], lowering, program->ops,
                               &program->config.options, program->kernels);

        program->kernel_workspace = MAX(program->kernel_workspace, workspace);
    }
}

static void set_up_loops(TcxProgram *program, TcxLowering *lowering)
{
    const TcxPlan *plan = program->plan;
    const TcxProblem *problem = plan->problem;
    const int n_loops = tcx_plan_n_sliced(plan);

    program->n_shapes = 1;
    program->chunk_bytes = g_new0(gint64, (gsize)(problem->n_inputs + 1) * n_loops);
    for (int loop = 0; loop < n_loops; loop++) {
        const TcxSlice *slice = tcx_plan_slice(plan, loop);

        if (problem->indices[slice->index].size % slice->chunk != 0) {
            program->short_shapes[loop] = program->n_shapes;
            program->n_shapes *= 2;
        }
        program->adds |=
            slice->index >= problem->n_output || program->config.backend == TCX_BACKEND_MPI;
        for (int tensor = 0; tensor <= problem->n_inputs; tensor++) {
            const int operand =
                tensor < problem->n_inputs ? tensor : tensor + tcx_plan_n_steps(plan) - 1;

            program->chunk_bytes[tensor * n_loops + loop] = bytes_of(
                program, slice->chunk * tcx_lowering_stride(lowering, operand, slice->index));
        }
    }
    lowering->adds = program->adds;
}

/* What a fusion passes on needs no block, and what it reads is needed until it ends. */
static void fuse_block(TcxProgram *program, int k)
{
    TcxArenaBlock *block = &program->blocks[k];
    const TcxFusion *own = tcx_fusion_of(program->fusions, k);
    const TcxFusion *reader = tcx_fusion_of(program->fusions, block->consumer);

    if (own && k < own->last)
        block->size = 0;
    else if (reader)
        block->consumer = MAX(reader->last, k);
}

/* A result from outside a loop is needed until the loop is over. The output of a sliced run is
 * needed all along, and a lent one is no scratch, so they lie beyond the rest. */
static void place_results(TcxProgram *program, const TcxLowering *lowering)
{
    const TcxPlan *plan = program->plan;
    const int last = tcx_plan_n_steps(plan) - 1;
    const gboolean apart =
        tcx_plan_n_sliced(plan) > 0 || program->config.buffers == TCX_BUFFERS_LENT;

    g_free(program->blocks);
    program->blocks = g_new0(TcxArenaBlock, last + 1);
    for (int k = 0; k <= last; k++) {
        const TcxShare *share = tcx_program_share(program, k);
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const gint64 elements = share ? tcx_share_home_elements(share, share->step->n_operands)
                                      : (gint64)step->size.value;

        program->blocks[k].size =
            apart && k == last ? 0 : tcx_round_up(bytes_of(program, elements), TCX_ALIGNMENT);
        program->blocks[k].consumer =
            step->level < tcx_plan_step(plan, lowering->consumers[k])->level
                ? last
                : lowering->consumers[k];
        fuse_block(program, k);
    }

    gint64 size = tcx_arena_pack(program->blocks, last + 1);

    if (apart) {
        program->blocks[last].offset = size;
        program->blocks[last].size = tcx_round_up(
            bytes_of(program, (gint64)tcx_problem_output_size(plan->problem).value), TCX_ALIGNMENT);
        size += program->blocks[last].size;
    }
    program->bytes.peak = tcx_count((double)size);
}

double tcx_program_least_workspace(const TcxProblem *problem, const TcxConfig *config)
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

double tcx_program_usual_workspace(const TcxConfig *config)
{
    return (double)USUAL_THREAD_BYTES * config->options.threads;
}

static void add_up(TcxProgram *program)
{
    TcxBytes *bytes = &program->bytes;
    const gsize timings =
        program->config.backend == TCX_BACKEND_GPU ? 0 : tcx_program_n_timings(program);

    bytes->workspace = tcx_count(
        (double)program->kernel_workspace + (double)OVERHEAD_PER_TIMING * (double)timings +
        tcx_program_least_workspace(program->plan->problem, &program->config));
    bytes->total = tcx_count_add(tcx_count_add(bytes->inputs, bytes->peak), bytes->workspace);
}

/* cuBLAS takes only some layouts. The processor's kernels take any, so there the choice is worth
 * its time only for large tensors. */
static void choose_layouts(const TcxProgram *program, TcxLowering *lowering)
{
    const TcxKernelOptions *options = &program->config.options;

    if (program->ops == &tcx_gpu_ops)
        tcx_tune_layouts(lowering, &(TcxTuning){tcx_cuda_cost, options, .most = G_MAXINT});
    else if (!program->config.plain && program->config.backend != TCX_BACKEND_GPU)
        tcx_tune_layouts(lowering, &(TcxTuning){tcx_schedule_cost, options, LEAST_TUNED_SIZE,
                                                MOST_TUNED, TUNING_MARGIN});
}

static gboolean may_fuse(const TcxProgram *program)
{
    const TcxConfig *config = &program->config;

    return config->backend <= TCX_BACKEND_OPENMP && config->algorithm == TCX_ALGORITHM_CLASSIC &&
           !config->plain && program->plan->strategy == TCX_STRATEGY_ORDER &&
           tcx_plan_n_sliced(program->plan) == 0;
}

static void lower(TcxProgram *program)
{
    const gint64 limit = program->plan->limit;
    g_auto(TcxLowering) lowering = {0};

    tcx_lowering_init(&lowering, program->plan, program->dtype);
    set_up_loops(program, &lowering);
    choose_layouts(program, &lowering);
    if (may_fuse(program))
        program->fusions = tcx_find_fusions(&lowering, &program->config.options);
    prepare_kernels(program, &lowering);
    place_results(program, &lowering);

    program->input_offsets = g_new0(gint64, program->plan->problem->n_inputs);
    program->bytes.inputs = tcx_count(0);
    (program->ops ? place_whole_inputs : place_shared_inputs)(program);
    add_up(program);

    /* A fusion holds its two ends at once, and its workspace does not shrink. */
    if (limit > 0 && program->bytes.total.value > (double)limit && program->fusions &&
        program->fusions->len > 0) {
        g_ptr_array_set_size(program->fusions, 0);
        prepare_kernels(program, &lowering);
        place_results(program, &lowering);
        add_up(program);
    }

    const gint64 excess = (gint64)program->bytes.total.value - limit;

    if (limit > 0 && excess > 0) {
        program->config.options.room = MAX((gint64)program->kernel_workspace - excess, 1);
        prepare_kernels(program, &lowering);
    }
}

TcxProgram *tcx_program_new(TcxPlan *plan, const TcxConfig *config)
{
    const TcxProblem *problem = plan->problem;
    const TcxDtype dtype = tcx_config_dtype(config, problem->settings.dtype);
    const double element = (double)tcx_dtype_size(dtype);
    TcxProgram *program = g_new0(TcxProgram, 1);
    TcxBytes *bytes = &program->bytes;

    program->plan = tcx_plan_ref(plan);
    program->config = *config;
    program->config.options.room = 0;
    program->dtype = dtype;
    if (!tcx_dtype_is_tuned(dtype)) {
        program->config.plain = TRUE;
        program->config.algorithm = TCX_ALGORITHM_CLASSIC;
        program->config.force_cannon = FALSE;
    }
    program->ops = choose_ops(&program->config, tcx_plan_n_sliced(plan) > 0);
    program->originals = tcx_problem_find_originals(problem);
    bytes->inputs = tcx_count_times(tcx_problem_inputs_size(problem), element);
    bytes->peak = tcx_count_times(tcx_plan_held(plan), element);

    program->addressable =
        tcx_count_to_double(tcx_count_add(bytes->inputs, bytes->peak)) < MAX_BYTES &&
        tcx_count_to_double(plan->cost.of[TCX_OBJECTIVE_MADDS]) < MAX_MADDS;
    if (program->addressable)
        lower(program);
    add_up(program);
    return program;
}

void tcx_program_free(TcxProgram *program)
{
    release_kernels(program);
    g_clear_pointer(&program->fusions, g_ptr_array_unref);
    g_free(program->chunk_bytes);
    g_free(program->input_offsets);
    g_free(program->originals);
    g_free(program->readers);
    g_free(program->blocks);
    tcx_plan_unref(program->plan);
    g_free(program);
}

TcxBytes tcx_predict_bytes(TcxPlan *plan, const TcxConfig *config)
{
    g_autoptr(TcxProgram) program = tcx_program_new(plan, config);

    return program->bytes;
}

static const char *subject_of(const TcxProgram *program)
{
    static const char *const subjects[] = {"this order", "the full strategy",
                                           "the direct strategy"};

    return subjects[program->plan->strategy];
}

static gboolean check_bytes(const TcxProgram *program, guint64 most, const char *what,
                            GError **error)
{
    if (tcx_count_compare(program->bytes.total, tcx_count((double)most)) <= 0)
        return TRUE;

    g_autofree char *needed = tcx_count_format_bytes(program->bytes.total);
    g_autofree char *allowed = g_format_size(most);

    return tcx_fail(error, TCX_ERROR_CANNOT_RUN, "%s needs %s of memory%s, and %s is %s",
                    subject_of(program), needed, tcx_config_memory_place(&program->config), allowed,
                    what);
}

gboolean tcx_program_check_limit(const TcxProgram *program, GError **error)
{
    const gint64 limit = program->plan->problem->settings.memory_limit;

    return limit == 0 || check_bytes(program, limit, "the limit", error);
}

gboolean tcx_program_check_fit(const TcxProgram *program, guint64 available, GError **error)
{
    if (!check_bytes(program, available, "available", error))
        return FALSE;
    if (!program->addressable) {
        g_autofree char *madds = tcx_count_format(program->plan->cost.of[TCX_OBJECTIVE_MADDS]);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "%s takes %s multiply-adds, and would never finish", subject_of(program),
                        madds);
    }
    return TRUE;
}
