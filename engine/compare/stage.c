#include "engine/compare/stage.h"

#include "engine/compare/estimate.h"
#include "engine/compare/quickest.h"
#include "engine/problem/data-type.h"
#include "engine/run/calibration.h"

/* Contenders share a plan where they can, so that only the way of running differs. But each has its
 * own quickest. */
static TcxAnswer *find_answer(const TcxStage *stage, TcxProblem *problem, const TcxSearch *search,
                              const TcxConfig *config, GError **error)
{
    const guint64 available = tcx_config_memory_available(config);

    for (guint i = 0; !tcx_search_is_for_time(problem, search) && i < stage->trials->len; i++) {
        const TcxAnswer *other = ((TcxTrial *)stage->trials->pdata[i])->answer;

        if (other && other->plan->strategy == config->strategy &&
            other->plan->problem->settings.dtype == problem->settings.dtype &&
            tcx_plan_n_sliced(other->plan) == 0 &&
            tcx_count_to_double(tcx_predict_bytes(other->plan, config).total) <=
                (double)tcx_fit_limit(problem, available))
            return tcx_answer_from_plan(other->plan);
    }

    return tcx_search_for(problem, search, config, available, error);
}

static char *unique_label(const TcxRequest *request, guint own)
{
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

static TcxTrial *add_trial(TcxStage *stage, const TcxRequest *request, guint number, gint64 size)
{
    const TcxContender *contender = &g_array_index(request->contenders, TcxContender, number);
    TcxTrial *trial = g_new0(TcxTrial, 1);

    trial->label = unique_label(request, number);
    trial->family = tcx_contender_label(contender, FALSE);
    trial->backend = contender->config.backend;
    trial->size = size;
    g_ptr_array_add(stage->trials, trial);
    return trial;
}

/* The lineup was made for the first contender, and this one may have another type and less room. */
static void enter(TcxTrial *trial, const TcxEntrant *entrant, TcxProblem *problem,
                  const TcxConfig *config)
{
    g_autoptr(TcxPlan) plan = tcx_plan_copy(entrant->plan);
    const guint64 available = tcx_config_memory_available(config);
    g_autoptr(GError) error = NULL;

    tcx_problem_unref(plan->problem);
    tcx_problem_unref(plan->slice);
    plan->problem = tcx_problem_ref(problem);
    plan->slice = tcx_problem_copy(entrant->plan->slice, 0);
    plan->slice->settings.dtype = problem->settings.dtype;
    plan->limit = tcx_fit_limit(problem, available);

    g_autoptr(TcxRecord) record = tcx_record_new(plan, config);

    trial->entrant = entrant;
    if (tcx_program_check_limit(record->program, &error)) {
        trial->answer = tcx_answer_from_plan(plan);
        trial->record = g_steal_pointer(&record);
    } else {
        tcx_trial_give_up(trial, error);
    }
}

/* Adds none if it fails. */
static gboolean add_trials(TcxStage *stage, const TcxRequest *request, guint number, gint64 size,
                           GCancellable *cancellable, GError **error)
{
    TcxContender contender = g_array_index(request->contenders, TcxContender, number);
    TcxConfig *config = &contender.config;
    g_autoptr(TcxProblem) problem = tcx_sweep_problem(&request->sweep, request->problem, size);
    const TcxSearch search = {
        .purpose = TCX_PURPOSE_RUN,
        .strategy = config->strategy,
        .given = tcx_request_given(request),
        .budget = request->budget,
        .work = request->work,
        .threads = request->threads,
        .cancellable = cancellable,
    };

    if (contender.dtype != TCX_UNSET)
        problem->settings.dtype = contender.dtype;
    if (!tcx_problem_check_dtype(problem, &(int){0}, error) || !tcx_config_settle(config, error) ||
        !tcx_config_check_available(config, error))
        return FALSE;
    if (request->n_orders > 0) {
        if (!stage->lineup)
            stage->lineup = tcx_lineup_new(problem, &search, request->n_orders, config,
                                           tcx_config_memory_available(config), error);
        for (guint place = 0; stage->lineup && place < stage->lineup->entrants->len; place++)
            enter(add_trial(stage, request, number, size), tcx_lineup_entrant(stage->lineup, place),
                  problem, config);
        return stage->lineup != NULL;
    }

    TcxAnswer *answer = find_answer(stage, problem, &search, config, error);

    if (!answer)
        return FALSE;

    TcxTrial *trial = add_trial(stage, request, number, size);

    trial->answer = answer;
    trial->record = tcx_record_new(answer->plan, config);
    return TRUE;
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

static int count_workers(const TcxTrial *trial)
{
    const TcxConfig *config = &trial->record->program->config;

    return config->options.threads * config->ranks;
}

/* For the roofline, of each back end's contender with the most workers that have cores. A failure
 * is left for its own run to report. */
static void find_roofs(TcxStage *stage, GCancellable *cancellable)
{
    TcxTrial *widest[TCX_N_BACKENDS] = {NULL};

    for (guint i = 0; i < stage->trials->len; i++) {
        TcxTrial *trial = stage->trials->pdata[i];

        if (trial->record && !tcx_config_is_oversubscribed(&trial->record->program->config) &&
            (!widest[trial->backend] ||
             count_workers(trial) > count_workers(widest[trial->backend])))
            widest[trial->backend] = trial;
    }
    for (TcxBackend backend = 0; backend < TCX_N_BACKENDS; backend++) {
        const TcxProgram *program = widest[backend] ? widest[backend]->record->program : NULL;

        if (program)
            tcx_calibrate_once(&program->config, program->plan->problem->settings.dtype,
                               cancellable, &(TcxRates){0}, NULL);
    }
}

TcxStage *tcx_stage_new(const TcxRequest *request, guint number, GCancellable *cancellable)
{
    const gint64 size =
        request->sweep.indices ? g_array_index(request->sweep.values, gint64, number) : 0;
    TcxStage *stage = g_new0(TcxStage, 1);

    stage->trials = g_ptr_array_new_with_free_func((GDestroyNotify)tcx_trial_free);
    for (guint i = 0; i < request->contenders->len; i++) {
        g_autoptr(GError) error = NULL;

        if (!add_trials(stage, request, i, size, cancellable, &error))
            tcx_trial_give_up(add_trial(stage, request, i, size), error);
    }
    find_roofs(stage, cancellable);
    add_reference(stage, FALSE, cancellable);
    add_reference(stage, TRUE, cancellable);
    return stage;
}

void tcx_stage_free(TcxStage *stage)
{
    g_ptr_array_unref(stage->trials);
    g_clear_pointer(&stage->lineup, tcx_lineup_free);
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
