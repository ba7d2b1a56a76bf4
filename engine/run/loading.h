/* Puts a run's inputs in place, and notices a data file that changes meanwhile. */
#pragma once

#include "engine/run/run.h"

/* Every rank calls this, and it may fail on only some. */
gboolean tcx_run_load(TcxRun *run, GError **error);

/* From the next load on, each input and the coefficient are replaced with their absolute squares.
 */
void tcx_run_square_inputs(TcxRun *run);
