/* Runs a request from the main loop: one sweep point after another, and within a sweep point one
 * worker at a time, by turns. A trial that fails takes no other with it. */
#pragma once

#include "engine/compare/sweep-point.h"

typedef struct TcxComparison TcxComparison;

typedef enum {
    TCX_COMPARISON_STATUS,  /* only the status has changed; a worker may be timing */
    TCX_COMPARISON_RESULTS, /* there are new timings, and a pause in which to draw them */
    TCX_COMPARISON_OVER,    /* nothing follows */
} TcxComparisonEvent;

/* Must not free the comparison. */
typedef void (*TcxComparisonFunc)(TcxComparisonEvent event, gpointer data);

/* As for a job, the caller must ignore SIGPIPE. */
TcxComparison *tcx_comparison_start(TcxRequest *request, TcxComparisonFunc notify, gpointer data);

/* Ends every worker. What has been measured stays, and no event follows. */
void tcx_comparison_stop(TcxComparison *comparison);
void tcx_comparison_free(TcxComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxComparison, tcx_comparison_free)

const TcxRequest *tcx_comparison_request(const TcxComparison *comparison);

/* Of TcxSweepPoint: those that have begun. */
const GPtrArray *tcx_comparison_points(const TcxComparison *comparison);

/* Whether it has run to its end. */
gboolean tcx_comparison_is_complete(const TcxComparison *comparison);

/* What it is doing, in a line. */
const char *tcx_comparison_status(const TcxComparison *comparison);
