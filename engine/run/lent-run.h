/* A run in this process, on inputs and an output that stay in the caller's own buffers. */
#pragma once

#include "engine/run/run.h"

/* For a program whose configuration is `lent`, on the processor. Of its ops it has only release().
 */
TcxRun *tcx_lent_run_new(const TcxProgram *program, GError **error);

/* Takes a buffer for each input. Refuses one that is missing, or that the output overlaps. */
gboolean tcx_lent_run_execute(TcxRun *run, const void *const *inputs, void *output, GError **error);
