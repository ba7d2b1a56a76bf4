/* Fills the inputs of a plan's run: from data files, from the caller's buffers, or at random. */
#pragma once

#include "engine/run/run.h"

/* This takes no care of files that change meanwhile; see loading.h. */
gboolean tcx_run_load_inputs(TcxRun *run, GError **error);
