/* How long a search may go on: until a time, or for an amount of work that no clock affects. */
#pragma once

#include <gio/gio.h>

typedef struct {
    gint64 deadline; /* in g_get_monotonic_time(); ignored if the work is fixed */
    gboolean fixed;
    double work; /* what is left, in iterations of the annealing or their like */
    int threads;
    guint64 seed;
    GCancellable *cancellable; /* nobody wants the answer any more; may be NULL */
    GCancellable *stop;        /* the best so far will do; may be NULL */
} TcxBudget;

/* About what one core does in a second. */
#define TCX_WORK_PER_SECOND 15e6

/* A share of what is left. Fixed work is gone from `budget` whether it is used or not. */
TcxBudget tcx_budget_take(TcxBudget *budget, double share);

/* Leaves no more than so many seconds, or their worth of work. */
void tcx_budget_cap(TcxBudget *budget, double seconds);

/* Whether to end, after `work` has been done. */
gboolean tcx_budget_is_spent(const TcxBudget *budget, double work);
