#include "engine/planner/pareto.h"

#include "engine/planner/solve.h"

#include <math.h>

/* Where points cannot be proven, this many are looked for between the two ends. */
#define SAMPLES 5

static TcxCount peak_of(const TcxPlan *plan)
{
    return plan->cost.of[TCX_OBJECTIVE_PEAK];
}

static int compare_peaks(gconstpointer a, gconstpointer b)
{
    return tcx_cost_compare(&(*(TcxPlan *const *)a)->cost, &(*(TcxPlan *const *)b)->cost,
                            TCX_OBJECTIVE_PEAK);
}

static void drop_beaten(GPtrArray *plans)
{
    g_ptr_array_sort(plans, compare_peaks);
    for (guint i = 1; i < plans->len;) {
        if (tcx_count_compare(tcx_plans_get(plans, i)->cost.of[TCX_OBJECTIVE_MADDS],
                              tcx_plans_get(plans, i - 1)->cost.of[TCX_OBJECTIVE_MADDS]) >= 0)
            g_ptr_array_remove_index(plans, i);
        else
            i++;
    }
}

static TcxPlan *add_point(GPtrArray *plans, const TcxQuery *query, TcxBudget budget,
                          gboolean *proven)
{
    TcxProof own = {0};
    TcxPlan *plan = tcx_solve_best(query, budget, &own);

    *proven &= own.all_rules;
    if (plan)
        g_ptr_array_add(plans, plan);
    return plan;
}

/* From the order of least work, each point is the least work under the peak of the one before. */
GPtrArray *tcx_pareto_front(const TcxQuery *query, TcxBudget budget, gboolean *proven)
{
    TcxQuery asked = {
        query->problem,       query->rules, TCX_OBJECTIVE_PEAK, NULL, query->prefix, 1,
        .start = query->start};
    GPtrArray *plans = tcx_plans_new();

    *proven = TRUE;

    const TcxPlan *leanest = add_point(plans, &asked, tcx_budget_take(&budget, 0.3), proven);

    asked.objective = TCX_OBJECTIVE_MADDS;

    const TcxPlan *last = add_point(plans, &asked, tcx_budget_take(&budget, 0.4), proven);
    TcxCount limit;

    asked.start = leanest;
    asked.peak_limit = &limit;
    for (int samples = SAMPLES;
         leanest && last && samples > 0 && tcx_count_compare(peak_of(last), peak_of(leanest)) > 0;
         samples -= !*proven) {
        const double span = tcx_count_ratio(peak_of(last), peak_of(leanest));
        TcxBudget spare = budget;

        limit = tcx_count_below(peak_of(last));
        if (!*proven && span < G_MAXINT64)
            limit = tcx_count_times(peak_of(leanest), pow(span, samples / (samples + 1.0)));
        /* An exact search uses little of its share, so fixed work is not used up by it. */
        last = add_point(plans, &asked,
                         *proven ? tcx_budget_take(&spare, 0.7)
                                 : tcx_budget_take(&budget, 1.0 / samples),
                         proven);
    }
    drop_beaten(plans);
    return plans;
}
