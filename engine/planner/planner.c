#include "engine/planner/planner.h"

#include "engine/planner/top-orders.h"

/* The share of the budget for the graph and the front, if there is one to find. */
#define REST_SHARE 0.1
#define FRONT_SHARE 0.6

/* An order that was given in full is the answer, wherever it ranks. */
static const TcxRankedOrder *find_winner(const TcxTopOrders *top_orders)
{
    for (guint place = 0; place < top_orders->orders->len; place++) {
        if (tcx_top_orders_ranked_order(top_orders, place)->own)
            return tcx_top_orders_ranked_order(top_orders, place);
    }
    return tcx_top_orders_ranked_order(top_orders, 0);
}

static TcxPlan *take_winner(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer, gpointer data,
                            GError **error)
{
    const TcxTopOrders *top_orders = data;
    const TcxPlanResult *cheapest = top_orders->best;

    answer->limited = cheapest->limited;
    answer->room = cheapest->room;
    answer->unlimited = cheapest->unlimited ? tcx_plan_ref(cheapest->unlimited) : NULL;
    answer->unlimited_bytes = cheapest->unlimited_bytes;
    query->peak_limit = answer->limited ? &answer->room : NULL;
    return tcx_plan_ref(find_winner(top_orders)->plan);
}

/* Beside a graph, only those that lie in it. */
static void add_runners_up(TcxPlanResult *answer, const TcxTopOrders *top_orders, int most)
{
    for (guint place = 1; place < top_orders->orders->len && (int)answer->plans->len < most;
         place++) {
        TcxPlan *plan = tcx_top_orders_ranked_order(top_orders, place)->plan;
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

TcxPlanResult *tcx_search_for(TcxProblem *problem, const TcxPlanOptions *search,
                              const TcxConfig *config, guint64 available, GError **error)
{
    if (!tcx_search_is_for_time(problem, search))
        return tcx_search_to_fit(problem, search, config, available, error);

    const gint64 start = g_get_monotonic_time();
    const double share = search->with_front ? FRONT_SHARE : REST_SHARE;
    const TcxPlanOptions rest = take_share(search, share);
    TcxPlanOptions first = take_share(search, 1 - share);

    first.with_graph = first.with_front = FALSE;

    g_autoptr(TcxTopOrders) top_orders =
        tcx_top_orders_new(problem, &first, MAX(search->n_ranked, 1), config, available, error);
    TcxPlanResult *answer =
        top_orders ? tcx_search_with(problem, &rest, take_winner, top_orders, error) : NULL;

    if (!answer)
        return NULL;
    if (!find_winner(top_orders)->own)
        add_runners_up(answer, top_orders, search->n_ranked);
    answer->plan->search_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return answer;
}
