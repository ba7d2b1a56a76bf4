/* A plan as a path: see engine/problem/path.h. */
#pragma once

#include "engine/plan/plan.h"

/* It says nothing of slices. */
char *tcx_path_format(const TcxPlan *plan, gboolean for_numpy);
