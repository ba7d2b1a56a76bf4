#include "engine/search/budget.h"

TcxBudget tcx_budget_take(TcxBudget *budget, double share)
{
    const gint64 now = g_get_monotonic_time();
    TcxBudget part = *budget;

    part.deadline = now + (gint64)((double)(budget->deadline - now) * share);
    part.work = budget->work * share;
    budget->work -= part.work;
    return part;
}

void tcx_budget_cap(TcxBudget *budget, double seconds)
{
    seconds = MIN(seconds, 1e9);
    budget->deadline =
        MIN(budget->deadline, g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC));
    budget->work = MIN(budget->work, seconds * TCX_WORK_PER_SECOND);
}

gboolean tcx_budget_is_spent(const TcxBudget *budget, double work)
{
    return g_cancellable_is_cancelled(budget->cancellable) ||
           g_cancellable_is_cancelled(budget->stop) ||
           (budget->fixed ? work >= budget->work : g_get_monotonic_time() >= budget->deadline);
}
