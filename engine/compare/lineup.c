#include "engine/compare/lineup.h"

#include "engine/run/calibration.h"
#include "engine/search/exact/subsets.h"
#include "engine/search/solve.h"
#include "engine/search/steer.h"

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
    TcxAnswer *best;
    gint64 limit;
    int most;
    TcxInterner *trees;
    GHashTable *taken; /* the numbers of the trees that have a plan */
    GPtrArray *plans;
    gboolean exact;
    gboolean limited;
    const TcxRates *rates; /* in a search for time */
} Scout;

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

static gboolean fits(const Scout *scout, TcxPlan *plan)
{
    plan->limit = scout->limit;
    return scout->limit == 0 || tcx_count_to_double(tcx_predict_bytes(plan, scout->config).total) <=
                                    (double)scout->limit;
}

/* Takes the new trees among the first `most` that fit. Returns whether there were so many. */
static gboolean take_trees(Scout *scout, const GPtrArray *ranking)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ranking->len && (int)g_hash_table_size(counted) < scout->most; i++) {
        TcxPlan *plan = tcx_plans_get(ranking, i);
        gpointer tree = GINT_TO_POINTER(number_tree(scout->trees, plan));

        if (!g_hash_table_contains(scout->taken, tree)) {
            if (!fits(scout, plan)) {
                scout->limited = TRUE;
                continue;
            }
            g_hash_table_add(scout->taken, tree);
            g_ptr_array_add(scout->plans, tcx_plan_ref(plan));
        }
        g_hash_table_add(counted, tree);
    }
    return (int)g_hash_table_size(counted) == scout->most;
}

/* A tiny problem would be ranked by its graph, where one tree may be thousands of paths. Past the
 * graph, orders after a given start count once for each cost, which proves nothing of their ties.
 */
static GPtrArray *rank_rule(const TcxQuestion *question, TcxMoves rule, TcxEffort effort,
                            gboolean *proven)
{
    const gboolean tiny = tcx_solve_is_tiny(question->problem, rule);
    const gboolean begun = tcx_given_is_set(question->given);
    GPtrArray *ranking =
        tiny && !begun && tcx_subsets_apply(question->problem, rule, &question->start->cost)
            ? tcx_subsets_search(question, rule, NULL, &effort, &(double){0})
            : NULL;

    *proven = TRUE;
    if (!ranking)
        ranking = tcx_solve(question, effort, proven, NULL);
    *proven &= tiny || !begun;
    return ranking;
}

static void scout_rule(Scout *scout, TcxQuestion question, TcxMoves rule, TcxEffort effort)
{
    question.rules = 1U << rule;
    question.start = scout->best->plan;
    for (question.n_plans = scout->most;; question.n_plans *= GROWTH) {
        gboolean proven = FALSE;

        /* Only once memory is known to matter, so that a short ranking can be blamed on it. */
        question.peak_limit = scout->limited ? &scout->best->room : NULL;

        g_autoptr(GPtrArray) ranking = rank_rule(&question, rule, effort, &proven);

        /* No order of this rule keeps to the given sums. */
        if (!ranking)
            return;

        const gboolean done = take_trees(scout, ranking) || (int)ranking->len < question.n_plans;

        if (done || !proven || question.n_plans >= TCX_MAX_RANKED) {
            scout->exact &= done && proven;
            return;
        }
    }
}

static int compare_plans(gconstpointer a, gconstpointer b, gpointer objective)
{
    return tcx_cost_compare(&(*(TcxPlan *const *)a)->cost, &(*(TcxPlan *const *)b)->cost,
                            *(const TcxObjective *)objective);
}

static void scout_rules(Scout *scout, const TcxQuestion *question, TcxEffort effort)
{
    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        if (tcx_question_allows(question, rule))
            scout_rule(scout, *question, rule,
                       tcx_effort_take(&effort, question->rules >> rule == 1 ? 1 : 0.5));
    }
}

/* The sort is stable, so the order that a run would take stays ahead of its ties. Time may go to
 * memory more than to work, so for that the leanest orders join. */
static TcxPlan *find_others(TcxQuestion *question, TcxEffort effort, TcxAnswer *answer,
                            gpointer data, GError **error)
{
    Scout *scout = data;

    scout_rules(scout, question, tcx_effort_take(&effort, scout->rates ? 0.6 : 1));
    g_ptr_array_sort_with_data(scout->plans, compare_plans, &question->objective);
    if (scout->rates) {
        Scout lean = *scout;
        TcxQuestion by_memory = *question;

        lean.most = scout->most / 4;
        by_memory.objective = TCX_OBJECTIVE_MEMORY;
        scout_rules(&lean, &by_memory, effort);
    } else {
        g_ptr_array_set_size(scout->plans, MIN((int)scout->plans->len, scout->most));
    }
    return tcx_plan_copy(scout->best->plan);
}

static void predict(const Scout *scout, TcxPlan *plan)
{
    g_autoptr(TcxProgram) program = tcx_program_new(plan, scout->config);

    plan->seconds = tcx_rates_predict(scout->rates, program);
    plan->objective = TCX_OBJECTIVE_MADDS;
    plan->calibrated = scout->rates->measured;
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
static void rank_by_time(Scout *scout, int most, gint64 deadline)
{
    guint count = 0;

    while (count < scout->plans->len && ((int)count < most || g_get_monotonic_time() < deadline))
        predict(scout, scout->plans->pdata[count++]);
    scout->exact &= count == scout->plans->len && (int)count < scout->most;
    g_ptr_array_set_size(scout->plans, (int)count);
    g_ptr_array_sort(scout->plans, compare_times);
    g_ptr_array_set_size(scout->plans, MIN((int)scout->plans->len, most));
}

static void clear_entrant(gpointer entrant)
{
    tcx_plan_unref(((TcxEntrant *)entrant)->plan);
}

/* `own` may be NULL. */
static TcxLineup *line_up(const Scout *scout, TcxPlan *own)
{
    const TcxPlan *best = scout->best->plan;
    const int own_tree = own ? number_tree(scout->trees, own) : -1;
    TcxLineup *lineup = g_new0(TcxLineup, 1);

    lineup->entrants = g_array_new(FALSE, FALSE, sizeof(TcxEntrant));
    lineup->best = tcx_answer_ref(scout->best);
    lineup->n_ranked = (int)scout->plans->len;
    lineup->exact = scout->exact;
    lineup->limited = scout->limited;
    lineup->begun = scout->best->ordered;
    g_array_set_clear_func(lineup->entrants, clear_entrant);
    for (int place = 0; place < lineup->n_ranked; place++) {
        TcxPlan *plan = tcx_plans_get(scout->plans, place);
        const TcxEntrant entrant = {tcx_plan_ref(plan), place + 1,
                                    number_tree(scout->trees, plan) == own_tree};

        plan->exact = best->exact && !scout->rates &&
                      tcx_cost_compare(&plan->cost, &best->cost, best->objective) == 0;
        plan->search_seconds = best->search_seconds;
        own = entrant.own ? NULL : own;
        g_array_append_val(lineup->entrants, entrant);
    }
    if (own)
        g_array_append_vals(lineup->entrants, &(TcxEntrant){tcx_plan_ref(own), 0, TRUE}, 1);
    return lineup;
}

gboolean tcx_lineup_is_given_whole(TcxProblem *problem, TcxGiven given)
{
    if (!given.steps)
        return given.sums.n > 0 && given.sums.n == problem->n_indices - problem->n_output;

    const int moves = problem->settings.moves;
    guint rules = moves == TCX_UNSET ? 1U << TCX_MOVES_INDEX | 1U << TCX_MOVES_PAIR : 1U << moves;

    if (!tcx_steer_check(problem, given, &rules, NULL))
        return FALSE;

    g_autoptr(TcxDraft) draft =
        tcx_steer_follow(problem, given, g_bit_nth_lsf(rules, -1), TCX_OBJECTIVE_MADDS);
    g_autoptr(TcxProblem) rest = tcx_draft_rest(draft);

    return !rest;
}

TcxLineup *tcx_lineup_new(TcxProblem *problem, const TcxSearch *search, int most,
                          const TcxConfig *config, guint64 available, GError **error)
{
    g_autoptr(TcxAnswer) own = NULL;
    TcxSearch half = *search;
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
    if (tcx_lineup_is_given_whole(problem, search->given)) {
        own = tcx_search_to_fit(problem, &half, config, available, error);
        if (!own)
            return NULL;
        half.given = (TcxGiven){0};
    }

    g_autoptr(TcxAnswer) best = tcx_search_to_fit(problem, &half, config, available, error);

    if (!best)
        return NULL;

    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) plans = tcx_plans_new();
    Scout scout = {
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
        .limited = best->roomier != NULL,
        .rates = timed ? &rates : NULL,
    };
    const gboolean alone = scout.most == 1 || tcx_plan_n_sliced(best->plan) > 0;

    g_hash_table_add(taken, GINT_TO_POINTER(number_tree(scout.trees, best->plan)));
    g_ptr_array_add(plans, tcx_plan_ref(best->plan));

    g_autoptr(TcxAnswer) others =
        alone ? NULL : tcx_search_with(problem, &half, find_others, &scout, error);
    if (timed && own)
        predict(&scout, own->plan);
    if (timed)
        rank_by_time(&scout, most, deadline);

    TcxLineup *lineup = alone || others ? line_up(&scout, own ? own->plan : NULL) : NULL;

    tcx_interner_free(scout.trees);
    return lineup;
}

void tcx_lineup_free(TcxLineup *lineup)
{
    g_array_unref(lineup->entrants);
    tcx_answer_unref(lineup->best);
    g_free(lineup);
}
