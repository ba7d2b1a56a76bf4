/* Holds exported code to the problem's memory limit. numpy and torch copy what an einsum is given,
 * so a step that has no room for that runs a block at a time. */
#pragma once

#include "engine/plan/plan.h"

/* Fails if the inputs and the intermediates alone pass the limit. */
gboolean tcx_python_check_limit(const TcxPlan *plan, GError **error);

/* By step: the most elements in a block, or 0 if one call will do. Free with g_free(). */
gint64 *tcx_python_choose_blocks(const TcxPlan *plan);

/* The definition of einsum_in_blocks(). */
void tcx_python_append_block_function(GString *text, gboolean for_torch);
