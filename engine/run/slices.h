/* The loops of a sliced program: which slice comes next, and where its tensors lie. A program that
 * is not sliced has one slice. */
#pragma once

#include "engine/lower/executable.h"

typedef struct {
    const TcxExecutable *executable;
    gint64 number;
    gint64 end;
    gboolean begun;
    gint64 rounds[TCX_MAX_LOOPS]; /* by loop: the chunk that it is at */
    int shape;                    /* which of the program's sets of kernels suits the slice */
    int first_step;               /* those before it still have their results from the last slice */
} TcxSliceCursor;

/* Before the first of the slices that are one of `ways` even shares. */
void tcx_slices_begin(TcxSliceCursor *cursor, const TcxExecutable *executable, int share, int ways);

/* FALSE if there are no more. */
gboolean tcx_slices_next(TcxSliceCursor *cursor);

/* In bytes: where the slice starts in an input, or in the output if `tensor` is n_inputs. */
gint64 tcx_slices_offset(const TcxSliceCursor *cursor, int tensor);

/* The elements of an intermediate in this slice, which may have short chunks. */
gint64 tcx_slices_elements(const TcxSliceCursor *cursor, int step);

static inline const TcxKernel *tcx_slices_kernel(const TcxSliceCursor *cursor, int step)
{
    return cursor->executable
        ->kernels[cursor->shape * tcx_plan_n_steps(cursor->executable->plan) + step];
}
