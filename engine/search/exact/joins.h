/* Finds the moves that a newly settled label can make with those settled before it. */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/exact/labels.h"

typedef struct TcxJoiner TcxJoiner;

TcxJoiner *tcx_joiner_new(TcxLabels *labels, TcxMoves rule, const TcxBudget *budget);
void tcx_joiner_free(TcxJoiner *joiner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxJoiner, tcx_joiner_free)

/* Offers each such move, and keeps the label for later ones. Labels must come by rising key.
 * Returns FALSE once the budget or the memory has run out. */
gboolean tcx_joiner_add(TcxJoiner *joiner, TcxHeapItem settled);
