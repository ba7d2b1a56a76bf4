#include "engine/planner/slice-search.h"

#include "engine/planner/solve.h"
#include "engine/search/anytime/anytime.h"

#include <math.h>

/* The capacity is narrowed over so many rounds at most, by this many bits in each at least, so that
 * the order can give way to each few slices before the next are chosen. */
#define MOST_ROUNDS 6
#define LEAST_BITS 2.0

/* Where exact searches go first, they have this share of the budget. */
#define EXACT_SHARE 0.5

typedef struct {
    const TcxQuery *query;
    TcxSliceLimit capacity;
    TcxPlan *best;
    gboolean proven; /* each order was the best for its slices */
} Search;

static void offer(TcxPlan *plan, gpointer data)
{
    Search *search = data;
    const TcxQuery *query = search->query;

    if (!tcx_sliced_is_better(plan, search->best))
        return;
    g_clear_pointer(&search->best, tcx_plan_unref);
    search->best = tcx_plan_with_objective(plan, query->objective);
    if (query->on_plan)
        query->on_plan(search->best, query->on_plan_data);
}

static void try_order(Search *search, const TcxPlan *order)
{
    g_autoptr(TcxPlan) plan = tcx_slice_order(search->query->problem, order, search->capacity);

    offer(plan, search);
}

/* Slices `order` for 2^spare times the capacity, and returns the best order of such a slice. */
static TcxPlan *reorder(Search *search, const TcxPlan *order, double spare, TcxBudget budget)
{
    const TcxQuery *query = search->query;
    const double beside = tcx_capacity_beside_output(query->problem, search->capacity);
    const double capacity = floor(beside * exp2(MIN(spare, 400)));
    g_autoptr(TcxPlan) sliced =
        tcx_slice_order(query->problem, order,
                        (TcxSliceLimit){search->capacity.elements - beside + capacity,
                                        search->capacity.least_slices});

    if (!sliced)
        return NULL;

    const TcxCount limit =
        tcx_count_add(tcx_count(capacity), tcx_problem_output_size(sliced->slice));
    const TcxQuery asked = {sliced->slice,  query->rules,  TCX_OBJECTIVE_MADDS,
                            &limit,         query->prefix, 1,
                            .start = sliced};
    TcxProof proof = {0};
    TcxPlan *plan = tcx_solve_best(&asked, budget, &proof);

    search->proven &= proof.all_rules;
    return plan;
}

/* Narrows the capacity from what `start` needs, and goes on from each round's order. */
static void narrow(Search *search, const TcxPlan *start, TcxBudget budget)
{
    const double excess =
        tcx_count_log2(tcx_plan_held(start)) -
        log2(MAX(tcx_capacity_beside_output(search->query->problem, search->capacity), 1));
    const int rounds = (int)CLAMP(excess / LEAST_BITS, 1, MOST_ROUNDS);
    g_autoptr(TcxPlan) order = tcx_plan_ref(start);

    for (int left = rounds; left > 0 && order && !tcx_budget_is_spent(&budget, 0); left--) {
        g_autoptr(TcxPlan) earlier = g_steal_pointer(&order);

        order = reorder(search, earlier, excess * (left - 1) / rounds,
                        tcx_budget_take(&budget, 1.0 / left));
        if (order)
            try_order(search, order);
    }
}

static void anneal(Search *search, const TcxBudget *budget)
{
    g_autoptr(TcxPlan) start = tcx_plan_ref(search->best);
    const TcxQuery asked = {search->query->problem, search->query->rules,
                            TCX_OBJECTIVE_MADDS,    .n_plans = 1,
                            .start = start,         .capacity = &search->capacity,
                            .on_plan = offer,       .on_plan_data = search};
    g_autoptr(TcxAnytime) anytime = tcx_anytime_new(&asked, budget);

    tcx_anytime_run(anytime, budget);
}

/* An order of little work may slice far worse than a lean one, so each start is followed. The
 * annealing cannot keep to a forced prefix. */
TcxPlan *tcx_search_slices(const TcxQuery *query, const GPtrArray *starts, gboolean first_is_exact,
                           TcxSliceLimit capacity, TcxBudget budget)
{
    const gboolean has_prefix = tcx_prefix_is_set(query->prefix);
    const gboolean alternates = has_prefix || first_is_exact;
    TcxBudget exact = tcx_budget_take(&budget, has_prefix ? 1 : alternates ? EXACT_SHARE : 0);
    Search search = {query, capacity, NULL, alternates};

    for (guint i = 0; i < starts->len && (!search.best || !tcx_budget_is_spent(&exact, 0)); i++) {
        try_order(&search, starts->pdata[i]);
        narrow(&search, starts->pdata[i], tcx_budget_take(&exact, 1.0 / (starts->len - i)));
    }
    if (search.best && !has_prefix && !search.proven && !tcx_budget_is_spent(&budget, 0))
        anneal(&search, &budget);
    return search.best;
}
