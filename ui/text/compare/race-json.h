/* What a race of orders adds to a saved comparison. */
#pragma once

#include "engine/compare/sweep-point.h"

#include <json-glib/json-glib.h>

/* Fills the object "race". `ranking` is NULL while there is none. */
void tcx_race_json_fill(JsonObject *race, const TcxRequest *request, const TcxPlanResult *ranking);

/* Gives the object of a trial its "order", which has this name, and labels it after that. */
void tcx_race_json_set_order(JsonObject *object, const TcxRequest *request, const TcxTrial *trial,
                             const char *name);
