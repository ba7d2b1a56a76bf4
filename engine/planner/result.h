/* What the planner returns: the plan, the others that were asked for, and how they were found. */
#pragma once

#include "engine/backends/configuration.h"
#include "engine/search/graph/order.h"

/* What a search knows about one of its plans. */
typedef struct {
    gboolean exact; /* it is proven the best that the search was allowed */
    double seconds; /* predicted, if a search for time ranked it by them; else 0 */
} TcxFinding;

typedef struct {
    TcxPlan *plan;
    int rank;     /* from 1; 0 for the user's own order if it is not among the best */
    gboolean own; /* the user gave it in full */
} TcxRankedOrder;

/* The best few orders that fit, each contraction tree once. An order that the user gave in full
 * joins them. If only slices fit, there is just the best. */
typedef struct {
    GArray *orders;   /* of TcxRankedOrder, the best first; never empty */
    int n_ranked;     /* of those; it may be fewer than were asked for */
    gboolean exact;   /* it is proven that no order was passed over */
    gboolean limited; /* orders may have been left out for want of memory */
} TcxTopOrders;

typedef struct {
    TcxPlan *plan;
    TcxConfig config; /* the one that was asked for, with the limit that the plan is held to */
    TcxObjective objective; /* in a search for time, that of its graph and front: multiply-adds */
    gboolean has_prefix;    /* the search kept to a forced prefix */
    gboolean fully_forced;  /* which was all of the steps */
    double search_seconds;
    gboolean calibrated;  /* the predicted times come from measured rates */
    GHashTable *findings; /* see tcx_plan_result_finding() */

    GPtrArray *plans;   /* the best few, beginning with `plan` */
    TcxPlan *cheaper;   /* the plan of least work, if that is under half the best's; else NULL */
    TcxPlan *unlimited; /* the best with no memory limit, if the limit ruled it out; else NULL */
    TcxCount unlimited_bytes;
    gboolean limited; /* then no order whose peak is over `peak_limit` can fit without slices */
    TcxCount peak_limit;

    TcxGraph *graph; /* NULL unless it was asked for and could be built; so are the orders */
    GArray *orders;  /* of TcxOrder, one for each of the plans */

    GPtrArray *front; /* if it was asked for: of TcxPlan, by rising peak */
    gboolean front_exact;
    TcxTopOrders *top_orders; /* if they were asked for */
} TcxPlanResult;

/* With no plan yet. */
TcxPlanResult *tcx_plan_result_new(void);
/* A result of this one plan. What `from` has found of `model` holds for it; both may be NULL. */
TcxPlanResult *tcx_plan_result_from_plan(TcxPlan *plan, const TcxPlanResult *from,
                                         const TcxPlan *model);
TcxPlanResult *tcx_plan_result_ref(TcxPlanResult *result);
void tcx_plan_result_unref(TcxPlanResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxPlanResult, tcx_plan_result_unref)

void tcx_plan_result_add_finding(TcxPlanResult *result, const TcxPlan *plan, TcxFinding finding);

/* All zeros for a plan of which nothing is known. */
TcxFinding tcx_plan_result_finding(const TcxPlanResult *result, const TcxPlan *plan);

static inline gboolean tcx_plan_result_is_exact(const TcxPlanResult *result)
{
    return tcx_plan_result_finding(result, result->plan).exact;
}

/* Of its plan; 0 unless the search was for time. */
static inline double tcx_plan_result_seconds(const TcxPlanResult *result)
{
    return tcx_plan_result_finding(result, result->plan).seconds;
}

/* The objective that the user asked for. */
static inline TcxObjective tcx_plan_result_aim(const TcxPlanResult *result)
{
    return tcx_plan_result_seconds(result) > 0 ? TCX_OBJECTIVE_TIME : result->objective;
}

static inline const TcxOrder *tcx_plan_result_order(const TcxPlanResult *result, int rank)
{
    return &g_array_index(result->orders, TcxOrder, rank);
}

static inline const TcxRankedOrder *tcx_top_order(const TcxTopOrders *top_orders, guint place)
{
    return &g_array_index(top_orders->orders, TcxRankedOrder, place);
}
