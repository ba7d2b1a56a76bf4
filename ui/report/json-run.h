/* The JSON of runs and back ends, which scripts rely on. */
#pragma once

#include "engine/run/rates.h"
#include "engine/run/record.h"
#include "ui/report/json.h"

/* Needs one repeat. */
JsonObject *tcx_json_run_object(const TcxAnswer *answer, const TcxRecord *record);

/* Adds the back end and its options. */
void tcx_json_set_config(JsonObject *object, const TcxConfig *config);

char *tcx_json_backends(void);

void tcx_json_set_roof(JsonObject *object, const TcxRates *rates);
