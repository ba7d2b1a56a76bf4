/* A plan's steps as a LaTeX display, which needs amsmath. */
#pragma once

#include "engine/plan/plan.h"

char *tcx_latex_write(const TcxPlan *plan);
