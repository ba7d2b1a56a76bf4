/* Checks a plan against the contract with plain loops, sharing no code with the engine. */
#pragma once

#include "engine/plan/plan.h"

/* Requires that each step is a move of the plan's rule, that the last makes the output, and that
 * the plan's costs are those of its steps. */
void recount_plan(const TcxPlan *plan);
