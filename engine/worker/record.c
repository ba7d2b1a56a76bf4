#include "engine/worker/record.h"

TcxRecord *tcx_record_new(TcxPlan *plan, const TcxConfig *config)
{
    TcxRecord *record = g_rc_box_new0(TcxRecord);

    record->executable = tcx_executable_new(plan, config);
    record->seconds = g_array_new(FALSE, FALSE, sizeof(double));
    record->timings = g_array_new(FALSE, FALSE, sizeof(double));
    record->projection = g_array_new(FALSE, FALSE, sizeof(double));
    record->memory_trace = g_array_new(FALSE, FALSE, sizeof(double));
    record->measured_bytes = -1;
    return record;
}

TcxRecord *tcx_record_ref(TcxRecord *record)
{
    return g_rc_box_acquire(record);
}

static void clear(gpointer data)
{
    TcxRecord *record = data;

    tcx_executable_free(record->executable);
    g_array_unref(record->seconds);
    g_array_unref(record->timings);
    g_array_unref(record->projection);
    g_array_unref(record->memory_trace);
}

void tcx_record_unref(TcxRecord *record)
{
    g_rc_box_release_full(record, clear);
}

void tcx_record_truncate(TcxRecord *record, guint repeats)
{
    g_array_set_size(record->seconds, repeats);
    g_array_set_size(record->timings, repeats * tcx_executable_n_timings(record->executable));
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `n` values that lie `stride` apart. */
static double *sorted_copy(const double *values, gsize n, gsize stride)
{
    double *sorted = g_new0(double, n);

    for (gsize i = 0; i < n; i++)
        sorted[i] = values[i * stride];
    qsort(sorted, n, sizeof *sorted, compare_doubles);
    return sorted;
}

static double value_at(const double *sorted, gsize n, double share)
{
    const double place = share * (double)(n - 1);
    const gsize below = (gsize)place;

    return sorted[below] +
           (place - (double)below) * (sorted[MIN(below + 1, n - 1)] - sorted[below]);
}

double tcx_quantile(const double *values, gsize n, double share)
{
    g_autofree double *sorted = sorted_copy(values, n, 1);

    return value_at(sorted, n, share);
}

static TcxSpread warm_spread(const TcxRecord *record, gsize timing)
{
    const gsize width = tcx_executable_n_timings(record->executable);
    const gsize cold = record->seconds->len > 1;
    const gsize n = record->seconds->len - cold;
    g_autofree double *sorted =
        sorted_copy(&g_array_index(record->timings, double, timing + width * cold), n, width);

    return (TcxSpread){sorted[0], value_at(sorted, n, 0.5), sorted[n - 1]};
}

TcxSpread tcx_record_spread(const TcxRecord *record, int step)
{
    return warm_spread(record, step == TCX_WHOLE_REPEAT ? 0 : 1 + step);
}

double tcx_record_rank_seconds(const TcxRecord *record, int step, int rank, TcxActivity activity)
{
    return warm_spread(record,
                       tcx_executable_rank_timing(record->executable, rank, step) + activity)
        .median;
}

double tcx_record_talk_seconds(const TcxRecord *record, int step)
{
    const TcxConfig *config = &record->executable->config;
    double sum = 0;

    for (int rank = 0; tcx_backend_has_ranks(config->backend) && rank < config->ranks; rank++)
        sum += tcx_record_rank_seconds(record, step, rank, TCX_COMMUNICATING);
    return sum / config->ranks;
}

double tcx_record_flop_rate(const TcxRecord *record, int step)
{
    const TcxPlan *plan = record->executable->plan;
    const TcxCost *cost = step == TCX_WHOLE_REPEAT ? &plan->cost : &tcx_plan_step(plan, step)->cost;
    const double seconds = tcx_record_spread(record, step).median;
    const int flops = tcx_dtype_flops(plan->problem->settings.dtype);

    return seconds > 0 ? flops * tcx_count_to_double(cost->of[TCX_OBJECTIVE_MADDS]) / seconds : 0;
}
