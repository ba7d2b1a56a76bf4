/* What a race of orders adds to a saved comparison. */
#pragma once

#include "engine/base/json.h"
#include "engine/compare/sweep-point.h"

/* Fills the object "race". `ranking` is NULL while there is none. */
void tcx_race_json_fill(json_t *race, const TcxRequest *request, const TcxPlanResult *ranking);

/* Gives the object of a trial its "order", which has this name, and labels it after that. */
void tcx_race_json_set_order(json_t *object, const TcxRequest *request, const TcxTrial *trial,
                             const char *name);
