/* Runs one plan on several back ends, one after another, and holds the last result until it is
 * saved or replaced. "changed" is emitted as anything here changes, and "saved" when a save has
 * succeeded. */
#pragma once

#include "engine/worker/job.h"

#define TCX_TYPE_RUNNER (tcx_runner_get_type())
G_DECLARE_FINAL_TYPE(TcxRunner, tcx_runner, TCX, RUNNER, GObject)

typedef enum {
    TCX_RUNNER_IDLE,
    TCX_RUNNER_RUNNING,
    TCX_RUNNER_HOLDING, /* a result that can be saved */
    TCX_RUNNER_SAVING,
} TcxRunnerState;

TcxRunner *tcx_runner_new(void);

/* `configs` holds TcxConfig. */
void tcx_runner_start(TcxRunner *self, TcxPlan *plan, const GArray *configs, int repeats);
void tcx_runner_stop(TcxRunner *self);

/* Stops, and forgets the records and the result. */
void tcx_runner_reset(TcxRunner *self);

/* The record of the result that is held, or NULL. If a later back end fails or is stopped, that of
 * the one before it stays. */
const TcxRecord *tcx_runner_get_result(TcxRunner *self);

/* Whether a long run is still going, or its result is not saved. */
gboolean tcx_runner_has_unsaved_work(TcxRunner *self);

/* What counts as long, in place of a few seconds. */
void tcx_runner_set_long_seconds(TcxRunner *self, double seconds);

/* While holding a result. */
void tcx_runner_save(TcxRunner *self, const char *path);

TcxRunnerState tcx_runner_get_state(TcxRunner *self);

/* Of TcxRecord. */
const GPtrArray *tcx_runner_get_records(TcxRunner *self);

/* Whether the records are of some other problem than this one, which may be NULL. */
gboolean tcx_runner_is_outdated(TcxRunner *self, const TcxProblem *problem);

/* What is happening or has happened, in a line; empty at first. */
const char *tcx_runner_get_status(TcxRunner *self);
gboolean tcx_runner_has_failed(TcxRunner *self);

/* After a plan did not fit: one that does, once it has been found. Else NULL. */
TcxPlan *tcx_runner_get_offer(TcxRunner *self);
