/* A program with its memory, run by this process: alone, on the GPU, or as one of the ranks. */
#pragma once

#include "engine/run/slices.h"
#include "kernels/magnitudes.h"

typedef struct TcxRun TcxRun;
typedef struct TcxScaling TcxScaling;

/* Elements that lie together, in this process or on its device. */
typedef struct {
    void *data;
    gint64 count;
} TcxArray;

/* Takes `count` elements of the output, from number `first` in C order on. */
typedef void (*TcxOutputFunc)(gint64 first, gint64 count, const void *elements, gpointer data);

/* Under MPI every rank calls each of these, and load() alone may fail on only some. The first three
 * take no care of ranges or changing files: users of a run call loading.h, repeat.h and result.h.
 */
typedef struct {
    /* Reads the data files, and fills the other tensors with random values. */
    gboolean (*load)(TcxRun *run, GError **error);
    /* Runs every step, and fills tcx_executable_n_timings() numbers, on rank 0 at least. */
    gboolean (*repeat)(TcxRun *run, double *timings, GError **error);
    /* Passes each element of the output to `func` once, on some rank. */
    gboolean (*visit)(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error);
    /* The most bytes that this process has held since the run was made. */
    gint64 (*measure)(TcxRun *run);
    /* Gives back what memory it can, other than the output's. No repeat may follow. */
    void (*finish)(TcxRun *run);
    void (*release)(TcxRun *run);
    /* These two are as in magnitudes.h, and involve no other rank. */
    gboolean (*survey)(TcxRun *run, TcxArray array, TcxMagnitudes *magnitudes, GError **error);
    gboolean (*multiply)(TcxRun *run, TcxArray array, double factor, GError **error);
    /* Replaces each value with its largest over the ranks. NULL without MPI. */
    void (*take_most)(double *values, int n);
    gboolean hides_faults; /* its overflows and underflows raise no flag in this process */
} TcxRunOps;

struct TcxRun {
    const TcxRunOps *ops;
    const TcxExecutable *executable; /* must outlive the run */
    char *inputs;
    char *arena;
    char *workspace;
    const void *const *external_inputs; /* by input; NULL if the buffers are the run's own */
    char *external_output;              /* NULL unless the steps write to the caller's buffer */
    int rank;
    const void **operands; /* room for those of any step */
    TcxSliceCursor cursor;
    gint64 bare_bytes;
    double transfer_seconds; /* of the last load() or visit(), to or from the device */

    /* For loading. */
    gboolean squares;   /* see tcx_run_square_inputs() */
    guint64 *checksums; /* by tensor, or NULL: of what is read */
    int load_faults;    /* whether rounding the inputs overflowed or underflowed */

    /* The result is the output times the coefficient and 2^shift, and stands for itself times
     * 2^exponent. */
    TcxLongNumber coefficient;
    gint64 shift;
    gint64 exponent;
    gboolean has_no_terms; /* an index has size 0 */
    gboolean checked;      /* a repeat on these inputs has been found sound */
    TcxScaling *scaling;   /* NULL unless repeats need it */

    /* If the caller sets it, this hears of each step that the processor starts. */
    void (*on_step)(int step, double now, gpointer data);
    gpointer on_step_data;
};

/* For any back end but MPI. Refuses a program that does not fit, before allocating. */
TcxRun *tcx_run_new(const TcxExecutable *executable, GError **error);
void tcx_run_free(TcxRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxRun, tcx_run_free)

/* Seconds on a steady clock. */
double tcx_run_clock(void);

/* The rest is for the kinds of run. */

/* A zeroed struct of `size` bytes that begins with a TcxRun. */
TcxRun *tcx_run_extend(gsize size, const TcxRunOps *ops, const TcxExecutable *executable);

/* Calls `load` with each input that has a place of its own, until it fails. */
gboolean tcx_run_load_tensors(TcxRun *run, gboolean (*load)(TcxRun *run, int input, GError **error),
                              GError **error);

/* These three combine the values of all ranks, and do nothing without MPI. */
void tcx_run_take_most(TcxRun *run, double *values, int n);
void tcx_run_join_magnitudes(TcxRun *run, TcxMagnitudes *magnitudes);
int tcx_run_join_faults(TcxRun *run, int faults);

/* What this process holds of an operand of the plan: of an input or the output for all slices, and
 * of an intermediate for the present one. */
TcxArray tcx_run_array(const TcxRun *run, int operand);

/* Whether a repeat must clear the output first. */
static inline gboolean tcx_run_clears_output(const TcxRun *run)
{
    return run->executable->adds || (run->scaling && tcx_plan_n_sliced(run->executable->plan) > 0);
}

/* These two are of the slice that the cursor is at. */
const void *const *tcx_run_operands(TcxRun *run, int step);
void *tcx_run_result(const TcxRun *run, int step);

void *tcx_run_output(const TcxRun *run);
gint64 tcx_run_output_elements(const TcxRun *run);
gsize tcx_run_output_bytes(const TcxRun *run);
