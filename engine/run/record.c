#include "engine/run/record.h"

TcxRecord *tcx_record_new(TcxPlan *plan, const TcxConfig *config, int repeats)
{
    TcxRecord *record = g_rc_box_new0(TcxRecord);

    record->program = tcx_program_new(plan, config);
    record->repeats = repeats;
    record->seconds = g_array_new(FALSE, FALSE, sizeof(double));
    record->step_seconds = g_array_new(FALSE, FALSE, sizeof(double));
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

    tcx_program_free(record->program);
    g_array_unref(record->seconds);
    g_array_unref(record->step_seconds);
}

void tcx_record_unref(TcxRecord *record)
{
    g_rc_box_release_full(record, clear);
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TcxSpread tcx_record_spread(const TcxRecord *record, int step)
{
    const guint n_steps = tcx_plan_n_steps(record->program->plan);
    g_autoptr(GArray) warm = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint repeat = record->seconds->len > 1; repeat < record->seconds->len; repeat++) {
        double seconds = step == TCX_WHOLE_REPEAT
                             ? g_array_index(record->seconds, double, repeat)
                             : g_array_index(record->step_seconds, double, repeat *n_steps + step);

        g_array_append_val(warm, seconds);
    }
    g_array_sort(warm, compare_doubles);

    const double *sorted = &g_array_index(warm, double, 0);
    const guint n = warm->len;

    return (TcxSpread){sorted[0], (sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[n - 1]};
}

double tcx_record_flop_rate(const TcxRecord *record, int step)
{
    const TcxPlan *plan = record->program->plan;
    const TcxCost *cost = step == TCX_WHOLE_REPEAT ? &plan->cost : &tcx_plan_step(plan, step)->cost;
    const double seconds = tcx_record_spread(record, step).median;

    return seconds > 0 ? 2 * tcx_count_to_double(cost->of[TCX_OBJECTIVE_MADDS]) / seconds : 0;
}
