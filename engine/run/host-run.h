/* A run in this process's own memory. */
#pragma once

#include "engine/run/run.h"

/* The ranks and the runs on external buffers start from these. */
extern const TcxRunOps tcx_host_run_ops;

TcxRun *tcx_host_run_new(const TcxExecutable *executable, GError **error);

/* Refuses what needs over `available` bytes. It leaves out the buffers that will be the caller's.
 */
gboolean tcx_host_run_allocate(TcxRun *run, guint64 available, GError **error);

/* Call this before allocating, for a run whose memory is to be measured. */
void tcx_host_run_start_measuring(TcxRun *run);
