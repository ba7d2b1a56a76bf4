/* Plans on values at the edges of their types, against one loop over all indices in wider
 * arithmetic. */
#pragma once

#include "engine/run/run.h"

typedef TcxRun *(*RunFunc)(const TcxExecutable *executable, GError **error);

/* How many runs have ended in each way. */
typedef struct {
    int plain;
    int rescaled;
    int widened;
    int refused;
} Endings;

/* Gives the plan's problem data files, by `round` of one kind or another, and runs it as a job
 * would. Checks the result, or that it is rightly refused. */
void extremes_check(TcxPlan *plan, const TcxConfig *config, int round, RunFunc run_new,
                    Endings *endings);

/* Requires some of each ending. */
void extremes_check_endings(const Endings *endings);
