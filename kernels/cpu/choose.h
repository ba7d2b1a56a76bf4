/* Chooses among the ways to run a step, by the estimate of each. */
#pragma once

#include "kernels/cpu/schedule.h"

/* Sets the family, the micro-kernels, the operands' sides and the indices' roles, and returns the
 * estimated cycles. A `cramped` schedule must be able to shrink to the smallest boxes. */
double tcx_choose_family(TcxSchedule *schedule, TcxIsa isa, gboolean cramped);
