/* Runs the steps of a fusion. */
#pragma once

#include "engine/run/run.h"

/* `seconds` is by step, and those of the fusion share out its time as the first thread spent it. */
void tcx_fused_run(TcxRun *run, const TcxFusion *fusion, double *seconds);
