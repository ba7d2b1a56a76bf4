/* Predicts a plan's time on several back ends, off the main thread. It emits "changed" and
 * "calibrated". */
#pragma once

#include "engine/lower/rates.h"

#include <gio/gio.h>

#define TCX_TYPE_FORECASTER (tcx_forecaster_get_type())
G_DECLARE_FINAL_TYPE(TcxForecaster, tcx_forecaster, TCX, FORECASTER, GObject)

/* Drops an earlier question. With no plan there is nothing to say. `configs` holds TcxConfig, which
 * with `calibrate` are measured anew first. */
void tcx_forecaster_ask(TcxForecaster *self, TcxPlan *plan, GArray *configs, gboolean calibrate);

/* No answer follows. */
void tcx_forecaster_cancel(TcxForecaster *self);

/* A sentence, or an empty text. */
const char *tcx_forecaster_get_text(TcxForecaster *self);

gboolean tcx_forecaster_is_calibrating(TcxForecaster *self);
