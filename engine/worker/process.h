/* A worker as the system sees it: one process, or an MPI launcher with its ranks. */
#pragma once

#include "engine/backends/configuration.h"

#include <gio/gio.h>

typedef struct {
    GSubprocess *child; /* with pipes for stdin and stdout */
    char *launcher;     /* its name, or NULL without MPI */
    int remarks; /* a file of what the launcher and the ranks have said, other than messages */
} TcxProcess;

/* The command that starts the worker. */
GStrv tcx_process_command(const TcxConfig *config);

TcxProcess *tcx_process_start(const TcxConfig *config, GError **error);
void tcx_process_free(TcxProcess *process);

/* Keeps a line of its output that was no message. */
void tcx_process_remark(TcxProcess *process, const char *line);

/* After its output has ended early: says why. */
GError *tcx_process_explain_death(TcxProcess *process);

/* Returns when it and its ranks are gone, so that the next run can count on their memory. */
void tcx_process_stop(TcxProcess *process);
