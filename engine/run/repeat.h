/* A repeat whose result can be trusted: it is in range, and exact if it is of integers. */
#pragma once

#include "engine/run/run.h"

/* Runs every step, and fills tcx_executable_n_timings() numbers, on rank 0 at least.
 *
 * The first repeat on new inputs finds out whether plain arithmetic will do, and else runs again
 * with scaling; the timings are those of its last try. It fails with TCX_ERROR_RETRY if the values
 * need the executable of tcx_fit_retry(), and with TCX_ERROR_FAILED if the result is out of range.
 */
gboolean tcx_run_repeat(TcxRun *run, double *timings, GError **error);

/* After a repeat: from now on the result is visited as a mantissa, with the run's `exponent`. */
gboolean tcx_run_split_exponent(TcxRun *run, GError **error);
