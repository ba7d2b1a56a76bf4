/* A program with its memory, run by this process: alone, on the GPU, or as one of the ranks. */
#pragma once

#include "engine/run/slices.h"

typedef struct TcxRun TcxRun;

/* Takes `count` elements of the output, from number `first` in C order on. */
typedef void (*TcxOutputFunc)(gint64 first, gint64 count, const void *elements, gpointer data);

/* Under MPI every rank calls each of these, and load() alone may fail on only some. */
typedef struct {
    /* Reads the data files, and fills the other tensors with random values. */
    gboolean (*load)(TcxRun *run, GError **error);
    /* Runs every step, and fills tcx_program_n_timings() numbers, on rank 0 at least. */
    gboolean (*repeat)(TcxRun *run, double *timings, GError **error);
    /* Passes each element of the output to `func` once, on some rank. */
    gboolean (*visit)(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error);
    /* The most bytes that this process has held since the run was made. */
    gint64 (*measure)(TcxRun *run);
    /* Gives back what memory it can, other than the output's. No repeat may follow. */
    void (*finish)(TcxRun *run);
    void (*release)(TcxRun *run);
} TcxRunOps;

struct TcxRun {
    const TcxRunOps *ops;
    const TcxProgram *program; /* must outlive the run */
    char *inputs;
    char *arena;
    char *workspace;
    const void *const *lent_inputs; /* by input; these two are NULL unless the run is lent */
    char *lent_output;
    const void **operands; /* room for those of any step */
    TcxSliceCursor cursor;
    gint64 bare_bytes;
    double transfer_seconds; /* of the last load() or visit(), to or from the device */
    /* If the caller sets it, this hears of each step that the processor starts. */
    void (*on_step)(int step, double now, gpointer data);
    gpointer on_step_data;
};

/* For any back end but MPI. Refuses a program that does not fit, before allocating. */
TcxRun *tcx_run_new(const TcxProgram *program, GError **error);
void tcx_run_free(TcxRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxRun, tcx_run_free)

/* Seconds on a steady clock. */
double tcx_run_clock(void);

/* The rest is for the kinds of run. */

/* A zeroed struct of `size` bytes that begins with a TcxRun. */
TcxRun *tcx_run_extend(gsize size, const TcxRunOps *ops, const TcxProgram *program);

/* Calls `load` with the first input of each tensor, until it fails. */
gboolean tcx_run_load_tensors(TcxRun *run, gboolean (*load)(TcxRun *run, int input, GError **error),
                              GError **error);

/* These two are of the slice that the cursor is at. */
const void *const *tcx_run_operands(TcxRun *run, int step);
void *tcx_run_result(const TcxRun *run, int step);

void *tcx_run_output(const TcxRun *run);
gint64 tcx_run_output_elements(const TcxRun *run);
gsize tcx_run_output_bytes(const TcxRun *run);
