/* The JSON of plans and graphs, which scripts rely on. A text is one object and a line break. */
#pragma once

#include "engine/run/program.h"
#include "ui/report/captions.h"
#include "ui/report/json-parts.h"

JsonObject *tcx_json_plan_object(const TcxAnswer *answer, const TcxProgram *program);
char *tcx_json_plan(const TcxAnswer *answer, const TcxProgram *program, gboolean with_orders);
char *tcx_json_graph(const TcxCaptions *captions);
