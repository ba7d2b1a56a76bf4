/* The JSON that scripts rely on. Each function returns one object and a line break. */
#pragma once

#include "engine/run/record.h"
#include "ui/report/captions.h"

char *tcx_json_plan(const TcxAnswer *answer, const TcxBytes *bytes);
char *tcx_json_graph(const TcxCaptions *captions);
char *tcx_json_run(const TcxAnswer *answer, const TcxRecord *record);
char *tcx_json_backends(void);
