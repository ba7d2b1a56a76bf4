/* The cache-blocked loop nests around the micro-kernels. */
#pragma once

#include "kernels/cpu/schedule.h"

/* The bytes that one part needs: a multiple of TCX_ALIGNMENT. */
gsize tcx_nest_workspace(const TcxSchedule *schedule);

/* Overwrites the part's elements of `result` with the sum over the part's range. */
void tcx_nest_run(const TcxSchedule *schedule, const TcxPart *part, const void *const *operands,
                  void *result, void *workspace);
