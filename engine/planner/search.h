/* From a problem to its answer: applies the defaults, searches, and adds what else was asked for.
 */
#pragma once

#include "engine/search/budget.h"
#include "engine/search/graph/order.h"
#include "engine/search/query.h"

#define TCX_DEFAULT_BUDGET 5.0
#define TCX_MAX_RANKED 10000

/* What decides when the problem's settings do not. A memory limit in them counts as a run. */
typedef enum {
    TCX_PURPOSE_EXPLORE, /* least memory, with index moves if that can be proven */
    TCX_PURPOSE_RUN,     /* fewest multiply-adds, with the better of index and pair moves */
} TcxPurpose;

typedef struct {
    TcxPurpose purpose;
    TcxStrategy strategy;          /* with any but the first, nothing is searched */
    const TcxObjective *objective; /* overrides the purpose and the settings, unless NULL */
    TcxPrefix prefix; /* the start to keep to; the problem's own steps count only if put here */
    const TcxCount *peak_limit; /* in elements, or NULL */
    const TcxPlan *start;       /* an earlier answer to this search, to improve on; or NULL */

    gboolean with_graph;  /* if it is not too large */
    gboolean whole_graph; /* keep the moves that are off the order, to draw them */
    gboolean with_front;
    int n_ranked; /* how many orders to list, if more than the best; with_graph, only from it */

    /* In seconds. With 0 it is the default, and a search for a run is no longer than that merits.
     */
    double budget;
    double work;   /* above 0, this many million iterations in place of the budget */
    int threads;   /* 0 for one on each core */
    guint attempt; /* searches that differ in this take different chances */
    GCancellable *cancellable;
    GCancellable *stop;                            /* end with the best so far */
    void (*on_plan)(TcxPlan *plan, gpointer data); /* as in a query */
    gpointer on_plan_data;
} TcxPlanOptions;

typedef struct {
    TcxObjective objective;
    gboolean ordered;      /* the search kept to a given start */
    gboolean fully_forced; /* which was all of the steps */
    TcxPlan *plan;
    GPtrArray *plans;   /* the best few, beginning with that one */
    TcxPlan *cheaper;   /* the plan of least work, if that is under half the best's; else NULL */
    TcxPlan *unlimited; /* the best with no memory limit, if the limit ruled it out; else NULL */
    TcxCount unlimited_bytes;
    gboolean limited; /* then no order whose peak is over the room can fit without slices */
    TcxCount room;

    TcxGraph *graph; /* NULL unless it was asked for and could be built; so are the orders */
    GArray *orders;  /* of TcxOrder, one for each of the plans */

    GPtrArray *front; /* if it was asked for: of TcxPlan, by rising peak */
    gboolean front_exact;
} TcxPlanResult;

/* The search itself then minimises multiply-adds. */
static inline gboolean tcx_search_is_for_time(const TcxProblem *problem,
                                              const TcxPlanOptions *search)
{
    return problem->settings.objective == TCX_OBJECTIVE_TIME && !search->objective &&
           search->strategy == TCX_STRATEGY_ORDER;
}

/* Knows nothing of bytes: for a memory limit, see engine/planner/fit.h. Fails with
 * TCX_ERROR_CANNOT_RUN if no order is within the peak limit. */
TcxPlanResult *tcx_search(TcxProblem *problem, const TcxPlanOptions *search, GError **error);

/* Finds the best plan in place of the plain search. It may narrow the query as it goes, and set
 * what the answer says of a roomier plan. */
typedef TcxPlan *(*TcxFindFunc)(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer,
                                gpointer data, GError **error);

TcxPlanResult *tcx_search_with(TcxProblem *problem, const TcxPlanOptions *search, TcxFindFunc find,
                               gpointer data, GError **error);

/* An answer with nothing else. */
TcxPlanResult *tcx_plan_result_from_plan(TcxPlan *plan);
TcxPlanResult *tcx_plan_result_ref(TcxPlanResult *answer);
void tcx_plan_result_unref(TcxPlanResult *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxPlanResult, tcx_plan_result_unref)

static inline const TcxOrder *tcx_plan_result_order(const TcxPlanResult *answer, int rank)
{
    return &g_array_index(answer->orders, TcxOrder, rank);
}

/* Reads "p,r,q" into an array of ints. */
GArray *tcx_search_parse_order(const TcxProblem *problem, const char *text, GError **error);
