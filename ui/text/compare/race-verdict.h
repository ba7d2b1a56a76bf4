/* A race in words: which order is fastest, by how much, and whether the prediction knew. */
#pragma once

#include "engine/compare/analysis.h"

/* `winner` is the fastest of the results. Orders are held against it in its own configuration. */
char *tcx_race_verdict(const TcxResults *results, const TcxResult *winner);

/* Its predicted cost in a race. */
char *tcx_results_format_cost(const TcxResults *results, const TcxResult *result);
