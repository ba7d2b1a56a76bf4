/* Cuts a step into independent parts for threads, along whichever indices it offers. */
#pragma once

#include "kernels/cpu/schedule.h"

/* Sets the units, the cuts and the counts that follow from them. */
void tcx_choose_parts(TcxSchedule *schedule, const TcxKernelOptions *options, gboolean cuts_sum);

/* Fills in the part's box, and returns which of the partial sums it adds to. */
int tcx_find_part(const TcxSchedule *schedule, int number, TcxPart *part);
