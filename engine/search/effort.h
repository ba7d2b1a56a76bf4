/* How long a search may go on: until a time, or for an amount of work that no clock affects. */
#pragma once

#include <gio/gio.h>

typedef struct {
    gint64 deadline; /* in g_get_monotonic_time(); ignored if the work is fixed */
    gboolean fixed;
    double work; /* what is left, in turns of the annealing or their like */
    int threads;
    guint64 seed;
    GCancellable *cancellable; /* nobody wants the answer any more; may be NULL */
    GCancellable *stop;        /* the best so far will do; may be NULL */
} TcxEffort;

/* About what one core does in a second. */
#define TCX_WORK_PER_SECOND 15e6

/* A share of what is left. Fixed work is gone from `effort` whether it is used or not. */
TcxEffort tcx_effort_take(TcxEffort *effort, double share);

/* Leaves no more than so many seconds, or their worth of work. */
void tcx_effort_cap(TcxEffort *effort, double seconds);

/* Whether to end, after `work` has been done. */
gboolean tcx_effort_is_spent(const TcxEffort *effort, double work);
