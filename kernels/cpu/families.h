/* The loops of each kernel family, from a part's boxes down to the micro-kernels. */
#pragma once

#include "kernels/cpu/walk.h"

/* Sets the schedule's longest boxes, and returns the bytes that one part needs: a multiple of
 * TCX_ALIGNMENT. */
gsize tcx_family_workspace(TcxSchedule *schedule);

/* Sets, or adds to, the part's elements of `result` the sum over the part's range. */
void tcx_family_run(const TcxSchedule *schedule, const TcxPart *part, const void *const *operands,
                    void *result, void *workspace);

/* In product.c. Like the other families' own, it only takes its room if the carver has no memory.
 */
void tcx_product_run(TcxWalk *walk, TcxCarver *carver);
