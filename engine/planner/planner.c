#include "engine/planner/planner.h"

#include "engine/planner/fit.h"
#include "engine/planner/search.h"
#include "engine/planner/top-orders.h"

/* The share of the budget for the graph and the front, if there is one to find. */
#define REST_SHARE 0.1
#define FRONT_SHARE 0.6

/* An order that was given in full is the answer, wherever it ranks. */
static const TcxRankedOrder *find_winner(const TcxTopOrders *top_orders)
{
    for (guint place = 0; place < top_orders->orders->len; place++) {
        if (tcx_top_order(top_orders, place)->own)
            return tcx_top_order(top_orders, place);
    }
    return tcx_top_order(top_orders, 0);
}

static TcxPlan *take_winner(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer, gpointer data,
                            GError **error)
{
    const TcxPlanResult *cheapest = data;

    answer->config = cheapest->config;
    answer->calibrated = cheapest->calibrated;
    for (guint place = 0; place < cheapest->top_orders->orders->len; place++) {
        const TcxPlan *plan = tcx_top_order(cheapest->top_orders, place)->plan;

        tcx_plan_result_add_finding(answer, plan, tcx_plan_result_finding(cheapest, plan));
    }
    answer->limited = cheapest->limited;
    answer->peak_limit = cheapest->peak_limit;
    answer->unlimited = cheapest->unlimited ? tcx_plan_ref(cheapest->unlimited) : NULL;
    answer->unlimited_bytes = cheapest->unlimited_bytes;
    query->peak_limit = answer->limited ? &answer->peak_limit : NULL;
    return tcx_plan_ref(find_winner(cheapest->top_orders)->plan);
}

/* Beside a graph, only those that lie in it. */
static void add_runners_up(TcxPlanResult *answer, const TcxTopOrders *top_orders, int most)
{
    for (guint place = 1; place < top_orders->orders->len && (int)answer->plans->len < most;
         place++) {
        TcxPlan *plan = tcx_top_order(top_orders, place)->plan;
        const TcxOrder order =
            answer->graph ? tcx_plan_to_order(plan, answer->graph) : (TcxOrder){0};

        if (order.moves.n > 0)
            g_array_append_val(answer->orders, order);
        if (order.moves.n > 0 || !answer->graph)
            g_ptr_array_add(answer->plans, tcx_plan_ref(plan));
    }
}

static TcxPlanOptions take_share(const TcxPlanOptions *search, double share)
{
    TcxPlanOptions part = *search;

    if (search->budget > 0 || search->purpose != TCX_PURPOSE_RUN)
        part.budget = share * (search->budget > 0 ? search->budget : TCX_DEFAULT_BUDGET);
    part.work *= share;
    part.n_ranked = 0;
    return part;
}

/* A step's time depends on the layouts that the steps around it choose, so it is no cost of a move.
 * This lowers the orders that are cheapest by the model, and takes the one predicted to be fastest.
 */
static TcxPlanResult *plan_for_time(TcxProblem *problem, const TcxPlanOptions *search,
                                    const TcxRates *rates, GError **error)
{
    const double share = search->with_front ? FRONT_SHARE : REST_SHARE;
    const TcxPlanOptions rest = take_share(search, share);
    TcxPlanOptions first = take_share(search, 1 - share);

    first.with_graph = first.with_front = FALSE;
    first.n_trees = MAX(search->n_ranked, 1);

    g_autoptr(TcxPlanResult) ranked = tcx_find_top_orders(problem, &first, rates, error);
    TcxPlanResult *answer =
        ranked ? tcx_search_with(problem, &rest, take_winner, ranked, error) : NULL;

    if (answer && !find_winner(ranked->top_orders)->own)
        add_runners_up(answer, ranked->top_orders, search->n_ranked);
    return answer;
}

TcxPlanResult *tcx_plan_problem(TcxProblem *problem, const TcxPlanOptions *options,
                                const TcxRates *rates, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    const gboolean timed = tcx_planner_needs_rates(problem, options);
    TcxPlanResult *result = options->n_trees > 0
                                ? tcx_find_top_orders(problem, options, timed ? rates : NULL, error)
                            : timed ? plan_for_time(problem, options, rates, error)
                                    : tcx_fit_search(problem, options, error);

    if (result)
        result->search_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return result;
}
