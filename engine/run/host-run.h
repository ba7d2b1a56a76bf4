/* A run in this process's own memory. */
#pragma once

#include "engine/run/run.h"

TcxRun *tcx_host_run_new(const TcxExecutable *executable, GError **error);

/* The parts that the other kinds of run share. */
gboolean tcx_host_run_allocate(TcxRun *run, guint64 available, GError **error);
gboolean tcx_host_run_fail_allocation(const TcxExecutable *executable, GError **error);
gboolean tcx_host_run_load(TcxRun *run, GError **error);
/* Runs one of `ways` shares of the slices. Fills in each step's seconds and returns their sum. */
double tcx_host_run_slices(TcxRun *run, int share, int ways, double *seconds);
gboolean tcx_host_run_repeat(TcxRun *run, double *timings, GError **error);
gboolean tcx_host_run_visit(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error);
gboolean tcx_host_run_survey(TcxRun *run, TcxArray array, TcxMagnitudes *magnitudes,
                             GError **error);
gboolean tcx_host_run_multiply(TcxRun *run, TcxArray array, double factor, GError **error);
gint64 tcx_host_run_measure(TcxRun *run);
void tcx_host_run_finish(TcxRun *run);
void tcx_host_run_release(TcxRun *run);
