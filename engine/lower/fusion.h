/* Consecutive steps that are run a piece at a time, so that what passes between them stays in a
 * core's cache and is never whole. Each step reads the result of the one before, and the pieces are
 * cut along indices that all their results hold. A thread takes whole pieces. */
#pragma once

#include "engine/lower/lowering.h"
#include "kernels/backend.h"

typedef struct {
    int first;
    int last;
    int n_cuts;
    TcxSlice cuts[TCX_STEP_MAX_INDICES]; /* outermost first; each chunk divides its size */
    gint64 n_pieces;
    gsize piece_bytes; /* of the largest intermediate */

    /* For each operand of each step in turn, then for the last result, and by cut: the bytes from
     * one piece to the next. */
    gint64 *jumps;
    int n_tensors;
    gsize thread_bytes;
} TcxFusion;

/* The room in a thread's workspace for the addresses of a piece's tensors. */
static inline gint64 tcx_fusion_table_bytes(const TcxFusion *fusion)
{
    return tcx_round_up(fusion->n_tensors * (gint64)sizeof(void *), TCX_ALIGNMENT);
}

/* Of TcxFusion, by rising step: those that are estimated to pay, in a plan with no slices. */
GPtrArray *tcx_find_fusions(const TcxLowering *lowering, const TcxKernelOptions *options);

/* The one that holds a step, or NULL. `fusions` may be NULL. */
TcxFusion *tcx_fusion_of(const GPtrArray *fusions, int k);

/* Sets kernels[first] to kernels[last], which each do one piece on one thread but have the load of
 * all. Returns the workspace. */
gsize tcx_fusion_prepare(TcxFusion *fusion, const TcxLowering *lowering, const TcxBackendOps *ops,
                         const TcxKernelOptions *options, TcxKernel **kernels);
