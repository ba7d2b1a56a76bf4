/* A comparison as a table for other programs: a row for each configuration at each size. */
#pragma once

#include "engine/compare/results.h"

char *tcx_results_to_csv(const TcxResults *results);
