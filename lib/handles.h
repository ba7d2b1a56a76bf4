/* What lies behind the library's handles. */
#pragma once

#include "engine/planner/planner.h"
#include "engine/run/run.h"
#include "lib/tcx.h"

struct tcx_problem {
    TcxSource *source;
    TcxConfig config;      /* not settled */
    TcxPlanOptions search; /* only its budget and work */
    char *order; /* one of these two at most; they can be read only once sizes are known */
    char *path;
};

struct tcx_plan {
    TcxExecutable *executable;
    TcxFinding finding;
    TcxRun *run;   /* NULL until the first execution */
    gint64 *sizes; /* by index, so it begins with the output's shape */
    char *path;
    gint64 exponent; /* of the last execution */
};

/* Takes the error, which may be NULL, and keeps its message for tcx_last_error(). */
G_GNUC_INTERNAL tcx_status tcx_status_take(GError *error);

/* The same for a fault in the arguments. */
G_GNUC_INTERNAL tcx_status tcx_status_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
