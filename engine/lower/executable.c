#include "engine/lower/executable.h"

#include "engine/base/format.h"
#include "engine/lower/layouts.h"
#include "engine/lower/verify.h"

#define MAX_MADDS 0x1p62
#define MAX_BYTES 0x1p52

/* Each tensor's records, and a timing as a number and as text. */
#define OVERHEAD_PER_TENSOR 512
#define OVERHEAD_PER_TIMING 96

/* About what a thread packs its blocks into. */
#define USUAL_THREAD_BYTES (4 << 20)

static double count_overhead(const TcxConfig *config, int n_inputs)
{
    const TcxBackendInfo *backend = tcx_backend(config->backend);

    return (double)OVERHEAD_PER_TENSOR * n_inputs + backend->overhead_bytes +
           backend->thread_bytes * config->options.threads;
}

double tcx_executable_least_workspace(const TcxProblem *problem, const TcxConfig *config)
{
    const double overhead = count_overhead(config, problem->n_inputs);

    if (config->buffers != TCX_BUFFERS_COPIED)
        return overhead;
    return overhead + tcx_count_to_double(tcx_problem_bytes(
                          problem, tcx_count_add(tcx_problem_inputs_size(problem),
                                                 tcx_problem_output_size(problem))));
}

double tcx_executable_usual_workspace(const TcxConfig *config)
{
    return (double)USUAL_THREAD_BYTES * config->options.threads;
}

static void add_up(TcxExecutable *executable, double overhead)
{
    TcxBytes *bytes = &executable->bytes;
    const gsize timings = tcx_backend_is_device(executable->config.backend)
                              ? 0
                              : tcx_executable_n_timings(executable);

    bytes->workspace = tcx_count((double)executable->list.workspace_bytes +
                                 (double)OVERHEAD_PER_TIMING * (double)timings + overhead);
    bytes->total = tcx_count_add(tcx_count_add(bytes->inputs, bytes->peak), bytes->workspace);
}

/* Ranks take whole slices if there are any, and else share each step. */
static const TcxBackendOps *choose_kernels(const TcxConfig *config, gboolean sliced)
{
    const TcxBackendInfo *backend = tcx_backend(config->backend);

    if (tcx_backend_has_ranks(config->backend) && !sliced)
        return NULL;
    if (config->plain)
        return backend->plain_kernels;
    return config->algorithm == TCX_ALGORITHM_STRASSEN ? &tcx_strassen_ops : backend->kernels;
}

static void list_operations(TcxExecutable *executable, TcxLowering *lowering, const GArray *fusions,
                            double overhead)
{
    const TcxConfig *config = &executable->config;
    const TcxOperationOptions options = {
        choose_kernels(config, lowering->flow->slices->len > 0),
        {config->ranks, config->force_cannon, config->plain, config->options},
        config->buffers == TCX_BUFFERS_EXTERNAL,
        lowering->always_adds,
        fusions,
    };

    tcx_operations_clear(&executable->list);
    tcx_operations_init(&executable->list, lowering, &options);
    executable->bytes.inputs = tcx_count((double)executable->list.held_inputs);
    executable->bytes.peak = tcx_count((double)executable->list.arena_bytes);
    add_up(executable, overhead);
}

static void lower(TcxExecutable *executable, const TcxDataflow *flow, gint64 limit, double overhead)
{
    TcxConfig *config = &executable->config;
    const TcxBackendInfo *backend = tcx_backend(config->backend);
    g_auto(TcxLowering) lowering = {0};
    g_autoptr(GArray) fusions = NULL;
    g_autoptr(GError) fault = NULL;

    tcx_lowering_init(&lowering, flow, executable->dtype);
    lowering.always_adds = flow->slices->len > 0 && tcx_backend_has_ranks(config->backend);
    if (!config->plain)
        tcx_tune_layouts(&lowering, backend->tuning, &config->options);
    if (backend->platform == TCX_PLATFORM_HOST && config->algorithm == TCX_ALGORITHM_CLASSIC &&
        !config->plain && (!executable->plan || executable->plan->strategy == TCX_STRATEGY_ORDER))
        fusions = tcx_find_fusions(&lowering, &config->options);
    list_operations(executable, &lowering, fusions, overhead);

    /* A fusion holds its two ends at once, and its workspace does not shrink. */
    if (limit > 0 && executable->bytes.total.value > (double)limit && fusions && fusions->len > 0)
        list_operations(executable, &lowering, NULL, overhead);

    const gint64 excess = (gint64)executable->bytes.total.value - limit;

    if (limit > 0 && excess > 0) {
        config->options.workspace_limit = MAX(executable->list.workspace_bytes - excess, 1);
        list_operations(executable, &lowering, NULL, overhead);
    }
    if (g_getenv("TCEXPLORER_VERIFY") && !tcx_executable_verify(executable, &fault))
        g_error("the executable is faulty: %s", fault->message);
}

static TcxExecutable *executable_new(const TcxConfig *config, TcxDtype dtype, int n_steps)
{
    TcxExecutable *executable = g_new(TcxExecutable, 1);

    *executable = (TcxExecutable){
        .config = *config, tcx_config_dtype(config, dtype), n_steps, .addressable = TRUE};
    executable->config.options.workspace_limit = 0;
    if (!tcx_dtype_is_tuned(executable->dtype)) {
        executable->config.plain = TRUE;
        executable->config.algorithm = TCX_ALGORITHM_CLASSIC;
        executable->config.force_cannon = FALSE;
    }
    return executable;
}

TcxExecutable *tcx_executable_from_dataflow(const TcxDataflow *flow, TcxDtype dtype,
                                            const TcxConfig *config)
{
    TcxExecutable *executable = executable_new(config, dtype, tcx_dataflow_n_steps(flow));

    lower(executable, flow, config->limit, count_overhead(config, (int)flow->tensors->len));
    return executable;
}

TcxExecutable *tcx_executable_new(const TcxPlan *plan, const TcxConfig *config)
{
    const TcxProblem *problem = plan->problem;
    TcxExecutable *executable =
        executable_new(config, problem->settings.dtype, tcx_plan_n_steps(plan));
    const double element = (double)tcx_dtype_size(executable->dtype);
    const double overhead = tcx_executable_least_workspace(problem, config);
    TcxBytes *bytes = &executable->bytes;

    executable->plan = tcx_plan_ref(plan);
    bytes->inputs = tcx_count_times(tcx_problem_inputs_size(problem), element);
    bytes->peak = tcx_count_times(tcx_plan_held(plan), element);
    add_up(executable, overhead);
    executable->addressable =
        tcx_count_to_double(tcx_count_add(bytes->inputs, bytes->peak)) < MAX_BYTES &&
        tcx_count_to_double(plan->cost.of[TCX_OBJECTIVE_MADDS]) < MAX_MADDS;
    if (executable->addressable) {
        g_autoptr(TcxDataflow) flow = tcx_dataflow_from_plan(plan);

        lower(executable, flow, tcx_config_limit(config, problem), overhead);
    }
    return executable;
}

void tcx_executable_free(TcxExecutable *executable)
{
    tcx_operations_clear(&executable->list);
    g_clear_pointer(&executable->plan, tcx_plan_unref);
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

    g_autofree char *needed = tcx_format_bytes(executable->bytes.total);
    g_autofree char *allowed = tcx_format_size((double)most);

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
        g_autofree char *madds = tcx_format_count(executable->plan->cost.of[TCX_OBJECTIVE_MADDS]);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "%s takes %s multiply-adds, and would never finish", subject_of(executable),
                        madds);
    }
    return TRUE;
}
