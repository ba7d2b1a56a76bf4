/* A plan as a Python module with one function, contract(), which takes each tensor once. */
#pragma once

#include "engine/plan/plan.h"

/* Fails if a step has more indices than einsum has labels. */
char *tcx_python_write(const TcxPlan *plan, gboolean for_torch, GError **error);
