/* What a schedule will take. The families and the cuts are chosen by this, and times predicted. */
#pragma once

#include "kernels/cpu/schedule.h"

/* Of a box with these extents, by index, on one thread. */
TcxLoad tcx_estimate(const TcxSchedule *schedule, const gint64 *extents);

/* Of the whole step as it is cut, until the last thread is done. */
TcxLoad tcx_estimate_parts(const TcxSchedule *schedule, int threads);

/* As one number, for a usual machine. */
double tcx_estimate_cycles(TcxLoad load);

/* Whether a tensor is too large to be found in the caches next to the core. */
gboolean tcx_step_is_far(const TcxStep *step, int tensor);

/* What a box of a far tensor counts for, with more for short runs; 0 for a near one. */
double tcx_estimate_bytes(const TcxStep *step, int tensor, const gint64 *extents);

/* Whether the columns can be loaded as vectors where they lie. */
gboolean tcx_columns_are_vectors(const TcxSchedule *schedule);
