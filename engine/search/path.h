/* Orders as opt_einsum and numpy write them: [(0, 3), (1, 2), (0, 1)]. Each step names places in a
 * list of operands, takes those out, and puts its result at the end. */
#pragma once

#include "engine/search/plan.h"

/* For the maker of a problem: puts the path in place of its steps. It may be only the start of an
 * order, and numpy's 'einsum_path' may come first. */
gboolean tcx_path_apply(TcxProblem *problem, const char *text, GError **error);

/* It says nothing of slices. */
char *tcx_path_format(const TcxPlan *plan, gboolean for_numpy);
