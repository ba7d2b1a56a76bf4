#include "engine/planner/result.h"

TcxPlanResult *tcx_plan_result_new(void)
{
    TcxPlanResult *result = g_atomic_rc_box_new0(TcxPlanResult);

    result->plans = tcx_plans_new();
    result->findings = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)tcx_plan_unref, g_free);
    return result;
}

TcxPlanResult *tcx_plan_result_from_plan(TcxPlan *plan, const TcxPlanResult *from,
                                         const TcxPlan *model)
{
    TcxPlanResult *result = tcx_plan_result_new();

    result->plan = tcx_plan_ref(plan);
    result->objective = plan->objective;
    g_ptr_array_add(result->plans, tcx_plan_ref(plan));
    if (from) {
        result->config = from->config;
        result->search_seconds = from->search_seconds;
        result->calibrated = from->calibrated;
        tcx_plan_result_add_finding(result, plan, tcx_plan_result_finding(from, model));
    }
    return result;
}

TcxPlanResult *tcx_plan_result_ref(TcxPlanResult *result)
{
    return g_atomic_rc_box_acquire(result);
}

static void clear(gpointer data)
{
    TcxPlanResult *result = data;

    g_clear_pointer(&result->graph, tcx_graph_unref);
    g_clear_pointer(&result->orders, g_array_unref);
    g_clear_pointer(&result->plan, tcx_plan_unref);
    g_clear_pointer(&result->cheaper, tcx_plan_unref);
    g_clear_pointer(&result->unlimited, tcx_plan_unref);
    g_clear_pointer(&result->front, g_ptr_array_unref);
    g_ptr_array_unref(result->plans);
    g_hash_table_unref(result->findings);
    if (result->top_orders)
        g_array_unref(result->top_orders->orders);
    g_free(result->top_orders);
}

void tcx_plan_result_unref(TcxPlanResult *result)
{
    g_atomic_rc_box_release_full(result, clear);
}

void tcx_plan_result_add_finding(TcxPlanResult *result, const TcxPlan *plan, TcxFinding finding)
{
    g_hash_table_insert(result->findings, tcx_plan_ref(plan), g_memdup2(&finding, sizeof finding));
}

TcxFinding tcx_plan_result_finding(const TcxPlanResult *result, const TcxPlan *plan)
{
    const TcxFinding *finding = g_hash_table_lookup(result->findings, plan);

    return finding ? *finding : (TcxFinding){0};
}
