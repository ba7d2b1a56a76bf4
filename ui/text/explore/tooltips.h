/* The arithmetic behind a thing in a view. */
#pragma once

#include "ui/text/explore/selection.h"

/* Several lines of plain text, or NULL for what is not there. The caller frees it. */
char *tcx_tooltip_of(const TcxViewModel *model, TcxPick pick);

/* An order, and its cost under every objective. */
char *tcx_tooltip_of_plan(const TcxPlan *plan);
