/* The JSON of plans and graphs, which scripts rely on. A text is one object and a line break. */
#pragma once

#include "engine/base/json.h"
#include "engine/lower/executable.h"
#include "ui/text/captions.h"

json_t *tcx_json_plan_object(const TcxPlanResult *answer, const TcxExecutable *executable);
char *tcx_json_plan(const TcxPlanResult *answer, const TcxExecutable *executable,
                    gboolean with_orders);
char *tcx_json_graph(const TcxCaptions *captions);
