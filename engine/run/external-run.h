/* A run in this process, on inputs and an output in the caller's own buffers. */
#pragma once

#include "engine/run/run.h"

/* For an executable on the processor whose buffers are external or copied. */
TcxRun *tcx_external_run_new(const TcxExecutable *executable, GError **error);

/* Takes a buffer for each input. Refuses one that is missing, or that the output overlaps. Else
 * fails as tcx_run_repeat() does. */
gboolean tcx_external_run_execute(TcxRun *run, const void *const *inputs, void *output,
                                  GError **error);
