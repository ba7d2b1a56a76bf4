#include "ui/text/compare/snapshot.h"

#include "config.h"
#include "engine/backends/gpu.h"
#include "engine/compare/analysis.h"
#include "ui/text/compare/machine.h"
#include "ui/text/compare/order-names.h"
#include "ui/text/compare/race-json.h"
#include "ui/text/compare/verdict.h"
#include "ui/text/describe.h"
#include "ui/text/json-run.h"

#define LONG_COLD_SECONDS 1.0

static void set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

    if (valid)
        json_object_set_new(object, key, json_string(valid));
}

static void set_identity(json_t *object, const TcxTrial *trial)
{
    json_object_set_new(object, "label", json_string(trial->label));
    json_object_set_new(object, "family", json_string(trial->family));
    json_object_set_new(object, "backend", json_string(tcx_backend(trial->backend)->name));
    if (trial->size > 0)
        json_object_set_new(object, "size", json_integer(trial->size));
}

static json_t *run_object(const TcxTrial *trial)
{
    json_t *object = tcx_json_run_object(trial->answer, trial->record);
    g_autofree char *rerun = tcx_describe_rerun(trial->record);

    set_identity(object, trial);
    tcx_json_set_number(object, "error", trial->check.error);
    json_object_set_new(object, "wrong", json_boolean(trial->check.wrong));
    json_object_set_new(object, "checked", json_boolean(!trial->check.unchecked));
    json_object_set_new(object, "settled", json_boolean(trial->settled));
    set_text(object, "unchecked", trial->check.unchecked);
    set_text(object, "note", rerun ? rerun : tcx_describe_unused_option(trial->record->executable));
    return object;
}

/* A short cold repeat is mostly the cost of starting, so it waits for a warm one. */
static gboolean has_telling_times(const TcxTrial *trial)
{
    return trial->state == TCX_TRIAL_DONE || trial->turns > 1 ||
           (trial->turns == 1 &&
            g_array_index(trial->record->seconds, double, 0) > LONG_COLD_SECONDS);
}

/* Returns its object, or NULL if there is nothing to say of it yet. */
static json_t *add_trial(json_t *root, const TcxTrial *trial)
{
    json_t *object = NULL;

    if (trial->error) {
        object = tcx_json_append_object(json_object_get(root, "skipped"));
        set_identity(object, trial);
        set_text(object, "reason", trial->error->message);
        json_object_set_new(object, "failed", json_boolean(trial->state == TCX_TRIAL_FAILED));
        json_object_set_new(object, "slow", json_boolean(trial->too_slow));
    } else if (has_telling_times(trial)) {
        object = run_object(trial);
        json_array_append_new(json_object_get(root, "runs"), object);
    }
    return object;
}

static void add_point(json_t *root, const TcxRequest *request, const TcxSweepPoint *point)
{
    g_auto(GStrv) names = point->ranking ? tcx_order_names(point->ranking->top_orders) : NULL;

    for (guint k = 0; k < point->trials->len; k++) {
        const TcxTrial *trial = point->trials->pdata[k];
        json_t *object = add_trial(root, trial);

        if (object && names && trial->ranked_order)
            tcx_race_json_set_order(
                object, request, trial,
                names[trial->ranked_order - tcx_top_order(point->ranking->top_orders, 0)]);
    }
}

static void set_sweep(json_t *object, const TcxRequest *request)
{
    const TcxSweep *sweep = &request->sweep;
    json_t *values = tcx_json_add_array(object, "values");

    json_object_set_new(object, "name", json_string(sweep->name));
    json_object_set_new(object, "square_product",
                        json_boolean(tcx_sweep_is_square_product(sweep, request->problem)));
    for (guint i = 0; i < sweep->values->len; i++)
        json_array_append_new(values, json_integer(g_array_index(sweep->values, gint64, i)));
}

/* For scripts. A reader works these out again from the runs. */
static void add_conclusions(const TcxResults *results)
{
    g_autoptr(GPtrArray) series = tcx_results_series(results, TCX_BY_SIZE);
    g_autoptr(GArray) crossings = tcx_series_crossings(series);
    g_autofree char *verdict = tcx_verdict(results);
    json_t *fits = tcx_json_add_array(results->json, "fits");
    json_t *overtakings = tcx_json_add_array(results->json, "crossovers");

    json_object_set_new(results->json, "verdict", json_string(verdict));
    for (guint i = 0; i < series->len; i++) {
        json_t *fit = tcx_json_append_object(fits);

        json_object_set_new(fit, "label", json_string(tcx_result_at(series->pdata[i], 0)->label));
        tcx_json_set_number(fit, "exponent", tcx_series_exponent(series->pdata[i]));
    }
    for (guint i = 0; i < crossings->len; i++) {
        const TcxCrossing *crossing = &g_array_index(crossings, TcxCrossing, i);
        json_t *object = tcx_json_append_object(overtakings);

        json_object_set_new(object, "faster", json_string(crossing->faster->label));
        json_object_set_new(object, "slower", json_string(crossing->slower->label));
        tcx_json_set_number(object, "size", crossing->size);
    }
}

static const char *gpu_in_use(const TcxRequest *request, guint points)
{
    for (guint i = 0; points > 0 && i < request->cases->len; i++) {
        if (tcx_backend_is_device(
                g_array_index(request->cases, TcxBenchmarkCase, i).config.backend))
            return tcx_gpu_get()->unavailable ? NULL : tcx_gpu_get()->info.name;
    }
    return NULL;
}

TcxResults *tcx_snapshot(const TcxComparison *comparison)
{
    const TcxRequest *request = tcx_comparison_request(comparison);
    const GPtrArray *points = tcx_comparison_points(comparison);
    g_autoptr(json_t) root = json_object();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    g_autofree char *problem = tcx_describe_problem(
        request->problem,
        request->sweep.indices ? tcx_ids_list(request->sweep.indices) : (TcxList){NULL, 0});

    json_object_set_new(root, "format", json_string(TCX_RESULTS_FORMAT));
    json_object_set_new(root, "version", json_integer(TCX_RESULTS_VERSION));
    json_object_set_new(root, "program", json_string("tcexplorer " TCX_VERSION));
    json_object_set_new(root, "date", json_string(date));
    json_object_set_new(root, "complete", json_boolean(tcx_comparison_is_complete(comparison)));
    json_object_set_new(root, "problem", json_string(problem));
    json_object_set_new(root, "machine", tcx_machine_object(gpu_in_use(request, points->len)));
    if (request->sweep.name)
        set_sweep(tcx_json_add_object(root, "sweep"), request);
    if (request->n_orders > 0)
        tcx_race_json_fill(tcx_json_add_object(root, "race"), request,
                           points->len > 0 ? ((TcxSweepPoint *)points->pdata[0])->ranking : NULL);

    tcx_json_add_array(root, "runs");
    tcx_json_add_array(root, "skipped");
    for (guint i = 0; i < points->len; i++)
        add_point(root, request, points->pdata[i]);

    TcxResults *results = tcx_results_from_json(root, NULL);

    add_conclusions(results);
    return results;
}
