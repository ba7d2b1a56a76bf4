#include "engine/compare/stage.h"

#include "engine/compare/estimate.h"
#include "engine/run/fit.h"

/* Contenders share a plan where they can, so that only the way of running differs. */
static TcxAnswer *find_answer(const TcxStage *stage, TcxProblem *problem, const TcxSearch *search,
                              const TcxConfig *config, GError **error)
{
    const guint64 available = tcx_config_memory_available(config);

    for (guint i = 0; i < stage->trials->len; i++) {
        const TcxAnswer *other = ((TcxTrial *)stage->trials->pdata[i])->answer;

        if (other && other->plan->strategy == config->strategy &&
            other->plan->problem->settings.dtype == problem->settings.dtype &&
            tcx_plan_n_sliced(other->plan) == 0 &&
            tcx_count_to_double(tcx_predict_bytes(other->plan, config).total) <=
                (double)tcx_fit_limit(problem, available))
            return tcx_answer_from_plan(other->plan);
    }

    return tcx_search_to_fit(problem, search, config, available, error);
}

static gboolean plan_trial(TcxStage *stage, TcxTrial *trial, const TcxRequest *request,
                           TcxContender contender, GCancellable *cancellable, GError **error)
{
    g_autoptr(TcxProblem) problem =
        tcx_sweep_problem(&request->sweep, request->problem, trial->size);
    const TcxSearch search = {
        .purpose = TCX_PURPOSE_RUN,
        .strategy = contender.config.strategy,
        .given = tcx_given_of(problem, tcx_ids_list(request->order)),
        .budget = request->budget,
        .work = request->work,
        .threads = request->threads,
        .cancellable = cancellable,
    };

    if (contender.dtype != TCX_UNSET)
        problem->settings.dtype = contender.dtype;
    if (!tcx_config_settle(&contender.config, error) ||
        !tcx_config_check_available(&contender.config, error))
        return FALSE;
    trial->answer = find_answer(stage, problem, &search, &contender.config, error);
    if (!trial->answer)
        return FALSE;
    trial->record = tcx_record_new(trial->answer->plan, &contender.config);
    return TRUE;
}

static char *unique_label(const TcxStage *stage, const TcxRequest *request)
{
    const guint own = stage->trials->len;
    g_autofree char *label =
        tcx_contender_label(&g_array_index(request->contenders, TcxContender, own), TRUE);
    int copies = 1;

    for (guint i = 0; i < own; i++) {
        g_autofree char *other =
            tcx_contender_label(&g_array_index(request->contenders, TcxContender, i), TRUE);

        copies += g_str_equal(label, other);
    }
    return copies == 1 ? g_steal_pointer(&label) : g_strdup_printf("%s (%d)", label, copies);
}

static gboolean is_complex(const TcxTrial *trial)
{
    return tcx_dtype_is_complex(trial->answer->plan->problem->settings.dtype);
}

static void add_reference(TcxStage *stage, gboolean complex_kind, GCancellable *cancellable)
{
    const TcxPlan *cheapest = NULL;

    for (guint i = 0; i < stage->trials->len; i++) {
        const TcxTrial *trial = stage->trials->pdata[i];

        if (trial->answer && is_complex(trial) == complex_kind &&
            (!cheapest || tcx_cost_compare(&trial->answer->plan->cost, &cheapest->cost,
                                           TCX_OBJECTIVE_MADDS) < 0))
            cheapest = trial->answer->plan;
    }
    if (cheapest)
        stage->references[complex_kind] = tcx_reference_new(cheapest, cancellable);
    for (guint i = 0; i < stage->trials->len; i++) {
        TcxTrial *trial = stage->trials->pdata[i];

        if (trial->answer && is_complex(trial) == complex_kind)
            trial->reference = stage->references[complex_kind];
    }
}

TcxStage *tcx_stage_new(const TcxRequest *request, guint number, GCancellable *cancellable)
{
    TcxStage *stage = g_new0(TcxStage, 1);

    stage->trials = g_ptr_array_new_with_free_func((GDestroyNotify)tcx_trial_free);
    for (guint i = 0; i < request->contenders->len; i++) {
        const TcxContender *contender = &g_array_index(request->contenders, TcxContender, i);
        TcxTrial *trial = g_new0(TcxTrial, 1);
        g_autoptr(GError) error = NULL;

        trial->label = unique_label(stage, request);
        trial->family = tcx_contender_label(contender, FALSE);
        trial->backend = contender->config.backend;
        if (request->sweep.indices)
            trial->size = g_array_index(request->sweep.values, gint64, number);
        if (!plan_trial(stage, trial, request, *contender, cancellable, &error))
            tcx_trial_give_up(trial, error);
        g_ptr_array_add(stage->trials, trial);
    }
    add_reference(stage, FALSE, cancellable);
    add_reference(stage, TRUE, cancellable);
    return stage;
}

void tcx_stage_free(TcxStage *stage)
{
    g_ptr_array_unref(stage->trials);
    g_clear_pointer(&stage->references[0], tcx_reference_free);
    g_clear_pointer(&stage->references[1], tcx_reference_free);
    g_free(stage);
}

void tcx_stage_skip_slow(TcxStage *stage, const TcxStage *before)
{
    for (guint i = 0; i < stage->trials->len; i++) {
        TcxTrial *trial = stage->trials->pdata[i];
        const TcxTrial *earlier = before ? before->trials->pdata[i] : NULL;
        const gboolean known = earlier && earlier->state == TCX_TRIAL_DONE;
        g_autoptr(GError) error = NULL;

        trial->too_slow =
            trial->state == TCX_TRIAL_GOING &&
            !tcx_estimate_check(trial->record->program, known ? earlier->record : NULL, &error);
        if (trial->too_slow)
            tcx_trial_give_up(trial, error);
    }
    for (gsize kind = 0; kind < G_N_ELEMENTS(stage->references); kind++) {
        TcxReference *reference = stage->references[kind];
        g_autoptr(GError) error = NULL;

        if (reference && !tcx_estimate_check(reference->record->program, NULL, &error))
            tcx_reference_give_up(reference, error->message);
    }
}
