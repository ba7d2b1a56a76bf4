/* A quick lower bound on the size of a state graph, which spares building one that is sure to be
 * refused. */
#pragma once

#include "engine/problem/problem.h"

/* With n of them, the graph of any move rule has 2^n states at least. */
int tcx_count_free_sums(const TcxProblem *problem);
