/* Every contender on one problem: the whole comparison, or one size of its sweep. */
#pragma once

#include "engine/compare/request.h"
#include "engine/compare/trial.h"

typedef struct {
    GPtrArray *trials; /* of TcxTrial, by contender and then by order */
    TcxLineup *lineup; /* in a race that some contender can run; else NULL */
    /* For real and for complex types, whose random values differ. NULL if none needs it. */
    TcxReference *references[2];
} TcxStage;

/* Plans each trial, or skips it. This searches, and any thread may call it. */
TcxStage *tcx_stage_new(const TcxRequest *request, guint number, GCancellable *cancellable);
void tcx_stage_free(TcxStage *stage);

/* Skips what is predicted to take minutes. `before` is the stage before, or NULL. */
void tcx_stage_skip_slow(TcxStage *stage, const TcxStage *before);
