#include "engine/search/effort.h"

TcxEffort tcx_effort_take(TcxEffort *effort, double share)
{
    const gint64 now = g_get_monotonic_time();
    TcxEffort part = *effort;

    part.deadline = now + (gint64)((double)(effort->deadline - now) * share);
    part.work = effort->work * share;
    effort->work -= part.work;
    return part;
}

void tcx_effort_cap(TcxEffort *effort, double seconds)
{
    seconds = MIN(seconds, 1e9);
    effort->deadline =
        MIN(effort->deadline, g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC));
    effort->work = MIN(effort->work, seconds * TCX_WORK_PER_SECOND);
}

gboolean tcx_effort_is_spent(const TcxEffort *effort, double work)
{
    return g_cancellable_is_cancelled(effort->cancellable) ||
           g_cancellable_is_cancelled(effort->stop) ||
           (effort->fixed ? work >= effort->work : g_get_monotonic_time() >= effort->deadline);
}
