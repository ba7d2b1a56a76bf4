/* A run in a worker process, followed from the main loop. A crash or a kill there takes nothing
 * else with it, and stopping is immediate. */
#pragma once

#include "engine/run/record.h"

#define TCX_MAX_REPEATS 1000000

typedef struct TcxJob TcxJob;

typedef enum {
    TCX_JOB_PROGRESS, /* the record has grown */
    TCX_JOB_DONE,     /* the worker holds the output until the job is freed */
    TCX_JOB_SAVED,    /* with an error if the save failed; it can be tried again */
    TCX_JOB_FAILED,   /* with an error; nothing follows */
} TcxJobEvent;

/* May free the job. */
typedef void (*TcxJobFunc)(TcxJobEvent event, const GError *error, gpointer data);

/* Runs the record's program and fills the record. A program that does not fit is refused here.
 * The caller must ignore SIGPIPE, and its thread must outlive the job. */
TcxJob *tcx_job_start(TcxRecord *record, TcxJobFunc notify, gpointer data, GError **error);

/* After TCX_JOB_DONE: saves the output as .npy. TCX_JOB_SAVED or TCX_JOB_FAILED follows. */
void tcx_job_save(TcxJob *job, const char *path);

/* Ends the worker; one that is saving finishes that first. No event follows. */
void tcx_job_free(TcxJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxJob, tcx_job_free)
