/* Keeps a run's numbers in range, whatever its order.
 *
 * Each tensor is held times a power of two of its own. After each step the result is measured, and
 * scaled if the next step could overflow or underflow on it. One power serves a whole tensor, so
 * its smallest entries can still underflow; a bound on that error is carried along to the output.
 */
#pragma once

#include "engine/run/run.h"

/* Base-2 logarithms, before the coefficient. */
typedef struct {
    double most;  /* of any term or sum on the way, if nothing is scaled */
    double error; /* of what underflow can have changed in an entry of the output */
} TcxBounds;

/* For the run of a plan. It measures the inputs. Under MPI every rank calls each of these
 * functions. */
TcxScaling *tcx_scaling_new(TcxRun *run, GError **error);
void tcx_scaling_free(TcxScaling *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxScaling, tcx_scaling_free)

/* For a repeat with no scaling, from the inputs alone. */
TcxBounds tcx_scaling_predict(TcxScaling *self);

/* Comes before a run repeats with it. Integers are only measured, and need no such call. Fails with
 * TCX_ERROR_RETRY if an input has to be scaled and is the caller's own. */
gboolean tcx_scaling_scale_inputs(TcxScaling *self, GError **error);

/* The interpreter calls these in a repeat: at its start, around each contraction or tile loop, and
 * before the ranks add up the outputs of their slices. A sliced output must start as zeros. */
void tcx_scaling_begin(TcxScaling *self);
gboolean tcx_scaling_before(TcxScaling *self, const TcxOperation *group, GError **error);
gboolean tcx_scaling_after(TcxScaling *self, const TcxOperation *group, GError **error);
void tcx_scaling_align_ranks(TcxScaling *self);

typedef struct {
    TcxBounds bounds;
    double exponent;  /* the product is the output times 2 to this power */
    double rounding;  /* an output below this may be nothing but the rounding of larger terms */
    gboolean changed; /* some tensor has been scaled */
} TcxScaled;

/* After a repeat. */
TcxScaled tcx_scaling_outcome(TcxScaling *self);
