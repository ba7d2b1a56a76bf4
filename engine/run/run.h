/* A program with its memory, run in this process. */
#pragma once

#include "engine/run/program.h"

typedef struct TcxRun TcxRun;

/* Refuses a program that does not fit, before allocating. The program must outlive the run. */
TcxRun *tcx_run_new(const TcxProgram *program, GError **error);
void tcx_run_free(TcxRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxRun, tcx_run_free)

/* Reads the data files, and fills the other tensors with random values. */
gboolean tcx_run_load(TcxRun *run, GError **error);

/* Where a tensor's elements lie, in the problem's data type. */
void *tcx_run_tensor(const TcxRun *run, int tensor);

/* A repeat is every step, in order. */
void tcx_run_step(TcxRun *run, int step);

/* In C order, after the last step. */
const void *tcx_run_output(const TcxRun *run);

/* Gives back all memory but the output's. No step may run after this. */
void tcx_run_keep_only_output(TcxRun *run);

gboolean tcx_run_save(const TcxRun *run, const char *path, GError **error);
