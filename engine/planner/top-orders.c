#include "engine/planner/top-orders.h"

#include "engine/planner/solve.h"
#include "engine/search/exact/subsets.h"
#include "engine/search/follow-prefix.h"
#include "engine/worker/calibration.h"

#include <math.h>

/* A ranking may repeat a tree, or hold orders that do not fit. It is then made so much longer. */
#define GROWTH 4

/* A search for time predicts so many orders by work and a quarter as many by memory, or fewer if
 * that would be over so many steps. */
#define MOST_TIMED 24
#define LEAST_TIMED 4
#define MOST_TIMED_STEPS 20000

typedef struct {
    const TcxConfig *config;
    TcxPlanResult *best;
    gint64 limit;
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

static gboolean fits(const Collector *collector, TcxPlan *plan)
{
    plan->limit = collector->limit;
    return collector->limit == 0 ||
           tcx_count_to_double(tcx_predict_bytes(plan, collector->config).total) <=
               (double)collector->limit;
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
 * graph, orders after a given start count once for each cost, which proves nothing of their ties.
 */
static GPtrArray *rank_rule(const TcxQuery *query, TcxMoves rule, TcxBudget budget,
                            gboolean *proven)
{
    const gboolean tiny = tcx_solve_is_tiny(query->problem, rule);
    const gboolean begun = tcx_prefix_is_set(query->prefix);
    GPtrArray *ranking =
        tiny && !begun && tcx_subsets_apply(query->problem, rule, &query->start->cost)
            ? tcx_subsets_search(query, rule, NULL, &budget, &(double){0})
            : NULL;

    *proven = TRUE;
    if (!ranking)
        ranking = tcx_solve(query, budget, proven, NULL);
    *proven &= tiny || !begun;
    return ranking;
}

static void collector_rule(Collector *collector, TcxQuery query, TcxMoves rule, TcxBudget budget)
{
    query.rules = 1U << rule;
    query.start = collector->best->plan;
    for (query.n_plans = collector->most;; query.n_plans *= GROWTH) {
        gboolean proven = FALSE;

        /* Only once memory is known to matter, so that a short ranking can be blamed on it. */
        query.peak_limit = collector->limited ? &collector->best->room : NULL;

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

static void collector_rules(Collector *collector, const TcxQuery *query, TcxBudget budget)
{
    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        if (tcx_query_allows(query, rule))
            collector_rule(collector, *query, rule,
                           tcx_budget_take(&budget, query->rules >> rule == 1 ? 1 : 0.5));
    }
}

/* The sort is stable, so the order that a run would take stays ahead of its ties. Time may go to
 * memory more than to work, so for that the leanest orders join. */
static TcxPlan *find_others(TcxQuery *query, TcxBudget budget, TcxPlanResult *answer, gpointer data,
                            GError **error)
{
    Collector *collector = data;

    collector_rules(collector, query, tcx_budget_take(&budget, collector->rates ? 0.6 : 1));
    g_ptr_array_sort_with_data(collector->plans, compare_plans, &query->objective);
    if (collector->rates) {
        Collector lean = *collector;
        TcxQuery by_memory = *query;

        lean.most = collector->most / 4;
        by_memory.objective = TCX_OBJECTIVE_MEMORY;
        collector_rules(&lean, &by_memory, budget);
    } else {
        g_ptr_array_set_size(collector->plans, MIN((int)collector->plans->len, collector->most));
    }
    return tcx_plan_copy(collector->best->plan);
}

static void predict(const Collector *collector, TcxPlan *plan)
{
    g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, collector->config);

    plan->seconds = tcx_rates_predict(collector->rates, executable);
    plan->objective = TCX_OBJECTIVE_MADDS;
    plan->calibrated = collector->rates->measured;
    plan->exact = FALSE;
}

/* Those too large to predict stay in the sequence of their work. */
static int compare_times(gconstpointer a, gconstpointer b)
{
    const TcxPlan *one = *(TcxPlan *const *)a;
    const TcxPlan *other = *(TcxPlan *const *)b;

    if (one->seconds != other->seconds || isinf(one->seconds))
        return (one->seconds > other->seconds) - (one->seconds < other->seconds);
    return tcx_cost_compare(&one->cost, &other->cost, TCX_OBJECTIVE_MEMORY);
}

/* It is proven that none was passed over only if there are no more. The cheapest are predicted
 * first, in case time runs out. */
static void rank_by_time(Collector *collector, int most, gint64 deadline)
{
    guint count = 0;

    while (count < collector->plans->len &&
           ((int)count < most || g_get_monotonic_time() < deadline))
        predict(collector, collector->plans->pdata[count++]);
    collector->exact &= count == collector->plans->len && (int)count < collector->most;
    g_ptr_array_set_size(collector->plans, (int)count);
    g_ptr_array_sort(collector->plans, compare_times);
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
    const int own_tree = own ? number_tree(collector->trees, own) : -1;
    TcxTopOrders *top_orders = g_new0(TcxTopOrders, 1);

    top_orders->orders = g_array_new(FALSE, FALSE, sizeof(TcxRankedOrder));
    top_orders->best = tcx_plan_result_ref(collector->best);
    top_orders->n_ranked = (int)collector->plans->len;
    top_orders->exact = collector->exact;
    top_orders->limited = collector->limited;
    top_orders->begun = collector->best->ordered;
    g_array_set_clear_func(top_orders->orders, clear_ranked_order);
    for (int place = 0; place < top_orders->n_ranked; place++) {
        TcxPlan *plan = tcx_plans_get(collector->plans, place);
        const TcxRankedOrder ranked_order = {tcx_plan_ref(plan), place + 1,
                                             number_tree(collector->trees, plan) == own_tree};

        plan->exact = best->exact && !collector->rates &&
                      tcx_cost_compare(&plan->cost, &best->cost, best->objective) == 0;
        plan->search_seconds = best->search_seconds;
        own = ranked_order.own ? NULL : own;
        g_array_append_val(top_orders->orders, ranked_order);
    }
    if (own)
        g_array_append_vals(top_orders->orders, &(TcxRankedOrder){tcx_plan_ref(own), 0, TRUE}, 1);
    return top_orders;
}

gboolean tcx_top_orders_is_given_whole(TcxProblem *problem, TcxPrefix prefix)
{
    if (!prefix.steps)
        return prefix.sums.n > 0 && prefix.sums.n == problem->n_indices - problem->n_output;

    const int moves = problem->settings.moves;
    guint rules = moves == TCX_UNSET ? 1U << TCX_MOVES_INDEX | 1U << TCX_MOVES_PAIR : 1U << moves;

    if (!tcx_prefix_check(problem, prefix, &rules, NULL))
        return FALSE;

    g_autoptr(TcxPlanBuilder) builder =
        tcx_prefix_follow(problem, prefix, g_bit_nth_lsf(rules, -1), TCX_OBJECTIVE_MADDS);
    g_autoptr(TcxProblem) rest = tcx_plan_builder_rest(builder);

    return !rest;
}

TcxTopOrders *tcx_top_orders_new(TcxProblem *problem, const TcxPlanOptions *search, int most,
                                 const TcxConfig *config, guint64 available, GError **error)
{
    g_autoptr(TcxPlanResult) own = NULL;
    TcxPlanOptions half = *search;
    const gboolean timed = tcx_search_is_for_time(problem, search);
    TcxRates rates;

    if (timed &&
        !tcx_calibrate_once(config, problem->settings.dtype, search->cancellable, &rates, error))
        return NULL;

    const double budget = search->budget > 0 ? MIN(search->budget, 1e9) : TCX_DEFAULT_BUDGET;
    const gint64 deadline =
        search->work > 0 ? G_MAXINT64 : g_get_monotonic_time() + (gint64)(budget * G_USEC_PER_SEC);

    /* One half finds the best, and the other those after it. Predictions take a third share. */
    half.budget /= 2 + timed;
    half.work /= 2;
    if (tcx_top_orders_is_given_whole(problem, search->prefix)) {
        own = tcx_search_to_fit(problem, &half, config, available, error);
        if (!own)
            return NULL;
        half.prefix = (TcxPrefix){0};
    }

    g_autoptr(TcxPlanResult) best = tcx_search_to_fit(problem, &half, config, available, error);

    if (!best)
        return NULL;

    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) plans = tcx_plans_new();
    Collector collector = {
        .config = config,
        .best = best,
        .limit = best->plan->limit,
        .most = timed ? MAX(most, CLAMP(MOST_TIMED_STEPS / tcx_plan_n_steps(best->plan),
                                        LEAST_TIMED, MOST_TIMED))
                      : most,
        .trees = tcx_interner_new(),
        .taken = taken,
        .plans = plans,
        .exact = best->plan->exact,
        .limited = best->unlimited != NULL,
        .rates = timed ? &rates : NULL,
    };
    const gboolean alone = collector.most == 1 || tcx_plan_n_sliced(best->plan) > 0;

    g_hash_table_add(taken, GINT_TO_POINTER(number_tree(collector.trees, best->plan)));
    g_ptr_array_add(plans, tcx_plan_ref(best->plan));

    g_autoptr(TcxPlanResult) others =
        alone ? NULL : tcx_search_with(problem, &half, find_others, &collector, error);
    if (timed && own)
        predict(&collector, own->plan);
    if (timed)
        rank_by_time(&collector, most, deadline);

    TcxTopOrders *top_orders =
        alone || others ? list_top_orders(&collector, own ? own->plan : NULL) : NULL;

    tcx_interner_free(collector.trees);
    return top_orders;
}

void tcx_top_orders_free(TcxTopOrders *top_orders)
{
    g_array_unref(top_orders->orders);
    tcx_plan_result_unref(top_orders->best);
    g_free(top_orders);
}
