/* Walks an executable's operations, on any platform. */
#pragma once

#include "engine/run/run.h"

/* Runs every operation once. `timings` has room for tcx_executable_n_timings() numbers; on the host
 * it may be NULL, which spares reading the clock. */
gboolean tcx_interpret(TcxRun *run, double *timings, GError **error);
