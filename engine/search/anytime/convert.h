/* Between trees and plans. */
#pragma once

#include "engine/search/anytime/tree.h"
#include "engine/search/query.h"

/* For pair moves, the tree's own steps. For the others, the sums in the tree's sequence. The
 * network is that of the query's problem. */
TcxPlan *tcx_tree_to_plan(const TcxTree *tree, const TcxNetwork *network, const TcxQuery *query,
                          TcxMoves rule);

/* A step of many operands becomes several. */
TcxTree *tcx_tree_from_plan(const TcxPlan *plan, const TcxNetwork *network);
