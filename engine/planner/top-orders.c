#include "engine/planner/top-orders.h"

#include "engine/planner/fit.h"
#include "engine/planner/search.h"
#include "engine/planner/solve.h"
#include "engine/search/exact/subsets.h"
#include "engine/search/follow-prefix.h"

#include <math.h>

/* A ranking may repeat a tree, or hold orders that do not fit. It is then made so much longer. */
#define GROWTH 4

/* A search for time predicts so many orders by work and a quarter as many by memory, or fewer if
 * that would be over so many steps. */
#define MOST_TIMED 24
#define LEAST_TIMED 4
#define MOST_TIMED_STEPS 20000

typedef struct {
    TcxPlanResult *best;
    int most;
    TcxInterner *trees;
    GHashTable *taken; /* the numbers of the trees that have a plan */
    GPtrArray *plans;
    gboolean exact;
    gboolean limited;
    const TcxRates *rates; /* in a search for time */
} Collector;

/* The same for plans that differ only in the sequence of independent steps. */
static int number_tree(TcxInterner *trees, const TcxPlan *plan)
{
    g_autoptr(GArray) numbers = tcx_ids_new(); /* by operand; those of inputs are negative */
    g_autoptr(GArray) key = tcx_ids_new();
    int number = 0;

    for (int input = 0; input < plan->problem->n_inputs; input++)
        tcx_ids_add(numbers, -1 - input);
    for (int k = 0; k < tcx_plan_n_steps(plan); k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);

        g_array_set_size(key, 0);
        for (int i = 0; i < step->operands.n; i++)
            tcx_ids_add(key, g_array_index(numbers, int, step->operands.at[i]));
        tcx_ids_normalise(key);
        g_array_append_vals(key, step->result.at, step->result.n);
        tcx_ids_add(key, step->result.n);
        number = tcx_interner_add(trees, tcx_ids_list(key), &(gboolean){FALSE});
        tcx_ids_add(numbers, number);
    }
    return number;
}

static gboolean fits(const Collector *collector, const TcxPlan *plan)
{
    const TcxConfig *config = &collector->best->config;

    return config->limit == G_MAXINT64 ||
           tcx_count_to_double(tcx_predict_bytes(plan, config).total) <= (double)config->limit;
}

/* Takes the new trees among the first `most` that fit. Returns whether there were so many. */
static gboolean take_trees(Collector *collector, const GPtrArray *ranking)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ranking->len && (int)g_hash_table_size(counted) < collector->most; i++) {
        TcxPlan *plan = tcx_plans_get(ranking, i);
        gpointer tree = GINT_TO_POINTER(number_tree(collector->trees, plan));

        if (!g_hash_table_contains(collector->taken, tree)) {
            if (!fits(collector, plan)) {
                collector->limited = TRUE;
                continue;
            }
            g_hash_table_add(collector->taken, tree);
            g_ptr_array_add(collector->plans, tcx_plan_ref(plan));
        }
        g_hash_table_add(counted, tree);
    }
    return (int)g_hash_table_size(counted) == collector->most;
}

/* A tiny problem would be ranked by its graph, where one tree may be thousands of paths. Past the
 * graph, orders after a forced prefix count once for each cost, which proves nothing of their ties.
 */
static GPtrArray *rank_rule(const TcxQuery *query, TcxMoves rule, TcxBudget budget,
                            gboolean *proven)
{
    const gboolean tiny = tcx_solve_is_tiny(query->problem, rule);
    const gboolean has_prefix = tcx_prefix_is_set(query->prefix);
    GPtrArray *ranking =
        tiny && !has_prefix && tcx_subsets_apply(query->problem, rule, &query->start->cost)
            ? tcx_subsets_search(query, rule, NULL, &budget, &(double){0})
            : NULL;
    TcxProof proof = {TRUE, TRUE};

    if (!ranking)
        ranking = tcx_solve(query, budget, &proof, NULL);
    *proven = proof.all_rules && (tiny || !has_prefix);
    return ranking;
}

static void collect_for_rule(Collector *collector, TcxQuery query, TcxMoves rule, TcxBudget budget)
{
    query.rules = 1U << rule;
    query.start = collector->best->plan;
    for (query.n_plans = collector->most;; query.n_plans *= GROWTH) {
        gboolean proven = FALSE;

        /* Only once memory is known to matter, so that a short ranking can be blamed on it. */
        query.peak_limit = collector->limited ? &collector->best->peak_limit : NULL;

        g_autoptr(GPtrArray) ranking = rank_rule(&query, rule, budget, &proven);

        /* No order of this rule keeps to the given sums. */
        if (!ranking)
            return;

        const gboolean done = take_trees(collector, ranking) || (int)ranking->len < query.n_plans;

        if (done || !proven || query.n_plans >= TCX_MAX_RANKED) {
            collector->exact &= done && proven;
            return;
        }
    }
}

static int compare_plans(gconstpointer a, gconstpointer b, gpointer objective)
{
    return tcx_cost_compare(&(*(TcxPlan *const *)a)->cost, &(*(TcxPlan *const *)b)->cost,
                            *(const TcxObjective *)objective);
}

static void collect_for_rules(Collector *collector, const TcxQuery *query, TcxBudget budget)
{
    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        if (tcx_query_allows(query, rule))
            collect_for_rule(collector, *query, rule,
                             tcx_budget_take(&budget, query->rules >> rule == 1 ? 1 : 0.5));
    }
}

/* The sort is stable, so the order that a run would take stays ahead of its ties. Time may go to
 * memory more than to work, so for that the leanest orders join. */
static TcxPlan *find_others(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer, gpointer data,
                            GError **error)
{
    Collector *collector = data;

    collect_for_rules(collector, query, tcx_budget_take(&budget, collector->rates ? 0.6 : 1));
    g_ptr_array_sort_with_data(collector->plans, compare_plans, &query->objective);
    if (collector->rates) {
        Collector lean = *collector;
        TcxQuery by_memory = *query;

        lean.most = collector->most / 4;
        by_memory.objective = TCX_OBJECTIVE_MEMORY;
        collect_for_rules(&lean, &by_memory, budget);
    } else {
        g_ptr_array_set_size(collector->plans, MIN((int)collector->plans->len, collector->most));
    }
    return tcx_plan_ref(collector->best->plan);
}

/* Returns the plan as one of this search, whichever objective it was found under. */
static TcxPlan *predict(const Collector *collector, const TcxPlan *found)
{
    TcxPlan *plan = tcx_plan_with_objective(found, TCX_OBJECTIVE_MADDS);
    g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, &collector->best->config);

    tcx_plan_result_add_finding(
        collector->best, plan,
        (TcxFinding){.seconds = tcx_rates_predict(collector->rates, executable)});
    return plan;
}

/* Those too large to predict stay in the sequence of their work. */
static int compare_times(gconstpointer a, gconstpointer b, gpointer result)
{
    const TcxPlan *one = *(TcxPlan *const *)a;
    const TcxPlan *other = *(TcxPlan *const *)b;
    const double first = tcx_plan_result_finding(result, one).seconds;
    const double second = tcx_plan_result_finding(result, other).seconds;

    if (first != second || isinf(first))
        return (first > second) - (first < second);
    return tcx_cost_compare(&one->cost, &other->cost, TCX_OBJECTIVE_MEMORY);
}

/* It is proven that none was passed over only if there are no more. The cheapest are predicted
 * first, in case time runs out. */
static void rank_by_time(Collector *collector, int most, gint64 deadline)
{
    guint count = 0;

    for (;
         count < collector->plans->len && ((int)count < most || g_get_monotonic_time() < deadline);
         count++) {
        g_autoptr(TcxPlan) found = collector->plans->pdata[count];

        collector->plans->pdata[count] = predict(collector, found);
    }
    collector->exact &= count == collector->plans->len && (int)count < collector->most;
    g_ptr_array_set_size(collector->plans, (int)count);
    g_ptr_array_sort_with_data(collector->plans, compare_times, collector->best);
    g_ptr_array_set_size(collector->plans, MIN((int)collector->plans->len, most));
}

static void clear_ranked_order(gpointer ranked_order)
{
    tcx_plan_unref(((TcxRankedOrder *)ranked_order)->plan);
}

/* `own` may be NULL. */
static TcxTopOrders *list_top_orders(const Collector *collector, TcxPlan *own)
{
    const TcxPlan *best = collector->best->plan;
    const gboolean exact = tcx_plan_result_is_exact(collector->best);
    const int own_tree = own ? number_tree(collector->trees, own) : -1;
    TcxTopOrders *top_orders = g_new0(TcxTopOrders, 1);

    top_orders->orders = g_array_new(FALSE, FALSE, sizeof(TcxRankedOrder));
    top_orders->n_ranked = (int)collector->plans->len;
    top_orders->exact = collector->exact;
    top_orders->limited = collector->limited;
    g_array_set_clear_func(top_orders->orders, clear_ranked_order);
    for (int place = 0; place < top_orders->n_ranked; place++) {
        TcxPlan *plan = tcx_plans_get(collector->plans, place);
        const TcxRankedOrder ranked_order = {tcx_plan_ref(plan), place + 1,
                                             number_tree(collector->trees, plan) == own_tree};

        if (!collector->rates)
            tcx_plan_result_add_finding(
                collector->best, plan,
                (TcxFinding){.exact = exact && tcx_cost_compare(&plan->cost, &best->cost,
                                                                best->objective) == 0});
        own = ranked_order.own ? NULL : own;
        g_array_append_val(top_orders->orders, ranked_order);
    }
    if (own)
        g_array_append_vals(top_orders->orders, &(TcxRankedOrder){tcx_plan_ref(own), 0, TRUE}, 1);
    return top_orders;
}

TcxPlanResult *tcx_find_top_orders(TcxProblem *problem, const TcxPlanOptions *search,
                                   const TcxRates *rates, GError **error)
{
    g_autoptr(TcxPlanResult) own = NULL;
    TcxPlanOptions half = *search;
    const gboolean timed = rates != NULL;
    const int most = search->n_trees;
    const double budget = search->budget > 0 ? MIN(search->budget, 1e9) : TCX_DEFAULT_BUDGET;
    const gint64 deadline =
        search->work > 0 ? G_MAXINT64 : g_get_monotonic_time() + (gint64)(budget * G_USEC_PER_SEC);

    /* One half finds the best, and the other those after it. Predictions take a third share. */
    half.budget /= 2 + timed;
    half.work /= 2;
    if (tcx_prefix_is_whole_order(problem, search->prefix)) {
        own = tcx_fit_search(problem, &half, error);
        if (!own)
            return NULL;
        half.prefix = (TcxPrefix){0};
    }

    g_autoptr(TcxPlanResult) best = tcx_fit_search(problem, &half, error);

    if (!best)
        return NULL;

    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) plans = tcx_plans_new();
    Collector collector = {
        .best = best,
        .most = timed ? MAX(most, CLAMP(MOST_TIMED_STEPS / tcx_plan_n_steps(best->plan),
                                        LEAST_TIMED, MOST_TIMED))
                      : most,
        .trees = tcx_interner_new(),
        .taken = taken,
        .plans = plans,
        .exact = tcx_plan_result_is_exact(best),
        .limited = best->unlimited != NULL,
        .rates = rates,
    };
    const gboolean alone = collector.most == 1 || tcx_plan_n_sliced(best->plan) > 0;

    g_hash_table_add(taken, GINT_TO_POINTER(number_tree(collector.trees, best->plan)));
    g_ptr_array_add(plans, tcx_plan_ref(best->plan));

    g_autoptr(TcxPlanResult) others =
        alone ? NULL : tcx_search_with(problem, &half, find_others, &collector, error);
    g_autoptr(TcxPlan) own_plan = !own    ? NULL
                                  : timed ? predict(&collector, own->plan)
                                          : tcx_plan_ref(own->plan);

    if (own && !timed)
        tcx_plan_result_add_finding(best, own_plan, tcx_plan_result_finding(own, own_plan));
    if (timed)
        rank_by_time(&collector, most, deadline);
    best->calibrated = timed && rates->measured;
    best->top_orders = list_top_orders(&collector, own_plan);
    tcx_interner_free(collector.trees);
    return alone || others ? g_steal_pointer(&best) : NULL;
}
