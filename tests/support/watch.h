/* A job, followed by a test. */
#pragma once

#include "engine/worker/job.h"

#include <sys/types.h>

typedef struct {
    int counts[TCX_JOB_FAILED + 1];
    GError *error; /* of the last event, or of the start */
    TcxRecord *record;
    TcxJob *job;
} Watch;

void watch_clear(Watch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

/* Starts the order of least memory and, unless `repeats` is 0, its last turn. */
void watch_start(Watch *watch, TcxProblem *problem, TcxConfig config, int repeats);

/* Until the event has come `count` times in all. A failure meanwhile fails the test. */
void watch_wait(Watch *watch, TcxJobEvent event, int count);

/* The first child of a process, or with 0 of this thread. 0 if there is none. */
pid_t watch_child_of(pid_t parent);
