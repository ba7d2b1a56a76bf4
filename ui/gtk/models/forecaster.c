#include "ui/gtk/models/forecaster.h"

#include "engine/worker/calibration.h"
#include "ui/text/describe.h"

struct _TcxForecaster {
    GObject parent;
    GCancellable *cancellable;
    char *text;
    gboolean calibrating;
};

G_DEFINE_FINAL_TYPE(TcxForecaster, tcx_forecaster, G_TYPE_OBJECT)

typedef struct {
    TcxPlan *plan;
    GArray *configs;
    gboolean calibrate;
} Question;

static void question_free(gpointer data)
{
    Question *query = data;

    tcx_plan_unref(query->plan);
    g_array_unref(query->configs);
    g_free(query);
}

static void answer(GTask *task, gpointer owner, gpointer data, GCancellable *cancellable)
{
    Question *query = data;
    const TcxDtype dtype = query->plan->problem->settings.dtype;
    g_autoptr(GString) text = g_string_new("A repeat should take");
    GError *error = NULL;
    TcxRates rates;

    for (guint i = 0; i < query->configs->len && !g_cancellable_is_cancelled(cancellable); i++) {
        const TcxConfig *config = &g_array_index(query->configs, TcxConfig, i);

        if (query->calibrate && !(tcx_calibrate(config, dtype, cancellable, &rates, &error) &&
                                  tcx_rates_keep(config, dtype, &rates, &error))) {
            g_task_return_error(task, error);
            return;
        }

        g_autoptr(TcxExecutable) executable = tcx_executable_new(query->plan, config);
        g_autofree char *time = tcx_describe_forecast(tcx_forecast(executable));

        if (!executable->addressable) {
            g_task_return_pointer(
                task, g_strdup("No machine has the memory or the time for this order. "), g_free);
            return;
        }
        g_string_append_printf(text, "%s %s on %s", i > 0 ? "," : "", time,
                               tcx_backend(config->backend)->title);
    }
    g_task_return_pointer(task, g_strconcat(text->str, ". ", NULL), g_free);
}

static void say(TcxForecaster *self, char *text, gboolean calibrating)
{
    g_free(self->text);
    self->text = text;
    self->calibrating = calibrating;
    g_signal_emit_by_name(self, "changed");
}

static void on_answer(GObject *owner, GAsyncResult *result, gpointer unused)
{
    const Question *query = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    char *text = g_task_propagate_pointer(G_TASK(result), &error);

    if (!text && g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result))))
        return;
    say(TCX_FORECASTER(owner),
        text ? text : g_strdup_printf("Calibration failed: %s. ", error->message), FALSE);
    if (!error && query->calibrate)
        g_signal_emit_by_name(owner, "calibrated");
}

void tcx_forecaster_cancel(TcxForecaster *self)
{
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
}

void tcx_forecaster_ask(TcxForecaster *self, TcxPlan *plan, GArray *configs, gboolean calibrate)
{
    tcx_forecaster_cancel(self);
    if (!plan || configs->len == 0) {
        say(self, g_strdup(""), FALSE);
        return;
    }
    if (calibrate)
        say(self, g_strdup("Calibrating… "), TRUE);
    self->cancellable = g_cancellable_new();

    g_autoptr(GTask) task = g_task_new(self, self->cancellable, on_answer, NULL);
    const Question query = {tcx_plan_ref(plan), g_array_ref(configs), calibrate};

    g_task_set_task_data(task, g_memdup2(&query, sizeof query), question_free);
    g_task_run_in_thread(task, answer);
}

const char *tcx_forecaster_get_text(TcxForecaster *self)
{
    return self->text ? self->text : "";
}

gboolean tcx_forecaster_is_calibrating(TcxForecaster *self)
{
    return self->calibrating;
}

static void finalize(GObject *object)
{
    TcxForecaster *self = TCX_FORECASTER(object);

    g_clear_object(&self->cancellable);
    g_free(self->text);
    G_OBJECT_CLASS(tcx_forecaster_parent_class)->finalize(object);
}

static void tcx_forecaster_class_init(TcxForecasterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", TCX_TYPE_FORECASTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("calibrated", TCX_TYPE_FORECASTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void tcx_forecaster_init(TcxForecaster *self)
{
}
