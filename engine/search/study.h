/* How the best order changes as the size of one index does. A memory limit plays no part. */
#pragma once

#include "engine/search/effort.h"
#include "engine/search/plan.h"

/* An order, and its cost at any size. */
typedef struct TcxRival TcxRival;

/* An order is the best from one size up to the next reign. */
typedef struct {
    const TcxRival *rival;
    gint64 from;
} TcxReign;

typedef struct {
    int index;
    TcxObjective objective;
    gint64 low; /* powers of ten around the index's own size */
    gint64 high;
    GPtrArray *rivals;
    GArray *reigns; /* of TcxReign, by rising size */
    gboolean exact; /* every search was proven */
} TcxStudy;

/* With the plan's problem, moves and objective. It searches at a few sizes, and then on both sides
 * of each change. */
TcxStudy *tcx_study_new(TcxPlan *plan, int index, TcxEffort effort);
void tcx_study_free(TcxStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxStudy, tcx_study_free)

/* Its steps; its costs are those of some other size. */
const TcxPlan *tcx_rival_plan(const TcxRival *rival);

/* Under the study's objective. */
TcxCount tcx_rival_cost(const TcxRival *rival, gint64 size);
