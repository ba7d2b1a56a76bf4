/* Exact results for problems of integers. */
#pragma once

#include "engine/run/run.h"

/* The first repeat of such a problem, as for tcx_run_repeat(). In f64 it asks for a retry unless a
 * bound proves that nothing was rounded. In i64 it fails if the result is past that range. */
gboolean tcx_repeat_exactly(TcxRun *run, double *timings, GError **error);
