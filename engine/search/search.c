#include "engine/search/search.h"

#include "engine/search/front.h"
#include "engine/search/sliced.h"
#include "engine/search/solve.h"
#include "engine/search/steer.h"
#include "kernels/openmp/threads.h"

#define INDEX_MOVES (1U << TCX_MOVES_INDEX)
#define BOTH_MOVES (INDEX_MOVES | 1U << TCX_MOVES_PAIR)

/* The shares of the effort that are set aside for the front, for the other orders, and for the plan
 * of least work. That last is only a remark, so after a proven answer it gets little time. */
#define FRONT_SHARE 0.7
#define RANKING_SHARE 0.4
#define CHEAPER_SHARE 0.15
#define CHEAPER_SECONDS 0.1

TcxAnswer *tcx_answer_from_plan(TcxPlan *plan)
{
    TcxAnswer *answer = g_atomic_rc_box_new0(TcxAnswer);

    answer->plan = tcx_plan_ref(plan);
    answer->objective = plan->objective;
    answer->plans = tcx_plans_new();
    g_ptr_array_add(answer->plans, tcx_plan_ref(plan));
    return answer;
}

TcxAnswer *tcx_answer_ref(TcxAnswer *answer)
{
    return g_atomic_rc_box_acquire(answer);
}

static void clear_answer(gpointer data)
{
    TcxAnswer *answer = data;

    g_clear_pointer(&answer->graph, tcx_graph_unref);
    g_clear_pointer(&answer->orders, g_array_unref);
    g_clear_pointer(&answer->plan, tcx_plan_unref);
    g_clear_pointer(&answer->plans, g_ptr_array_unref);
    g_clear_pointer(&answer->cheaper, tcx_plan_unref);
    g_clear_pointer(&answer->roomier, tcx_plan_unref);
    g_clear_pointer(&answer->front, g_ptr_array_unref);
}

void tcx_answer_unref(TcxAnswer *answer)
{
    g_atomic_rc_box_release_full(answer, clear_answer);
}

static TcxQuestion settle_question(TcxProblem *problem, const TcxSearch *search)
{
    const TcxSettings *settings = &problem->settings;
    const gboolean to_run = search->purpose == TCX_PURPOSE_RUN || settings->memory_limit > 0 ||
                            settings->objective == TCX_OBJECTIVE_TIME;
    TcxQuestion question = {
        .problem = problem,
        .rules = settings->moves == TCX_UNSET ? BOTH_MOVES : 1U << settings->moves,
        .objective = to_run ? TCX_OBJECTIVE_MADDS : TCX_OBJECTIVE_MEMORY,
        .peak_limit = search->peak_limit,
        .given = search->given,
        .n_plans = 1,
        .start = search->start,
        .prefers_index = !to_run,
        .thrifty = search->purpose == TCX_PURPOSE_RUN && search->budget == 0 && search->work == 0,
        .on_plan = search->on_plan,
        .on_plan_data = search->on_plan_data,
    };

    if (search->objective)
        question.objective = *search->objective;
    else if (settings->objective != TCX_UNSET && settings->objective != TCX_OBJECTIVE_TIME)
        question.objective = settings->objective;
    return question;
}

static TcxEffort settle_effort(const TcxProblem *problem, const TcxSearch *search)
{
    const double budget = search->budget > 0 ? MIN(search->budget, 1e9) : TCX_DEFAULT_BUDGET;

    return (TcxEffort){
        .deadline = g_get_monotonic_time() + (gint64)(budget * G_USEC_PER_SEC),
        .fixed = search->work > 0,
        .work = search->work * 1e6,
        .threads = search->threads > 0 ? search->threads : tcx_openmp_processors(),
        .seed = problem->settings.seed + ((guint64)search->attempt << 32),
        .cancellable = search->cancellable,
        .stop = search->stop,
    };
}

static gboolean may_have_cheaper(const TcxQuestion *question)
{
    return question->objective != TCX_OBJECTIVE_MADDS || tcx_given_is_set(question->given) ||
           (question->prefers_index && question->rules == BOTH_MOVES);
}

/* The search for least work may also beat an unproven plan by that plan's own objective. */
static void add_cheaper(TcxAnswer *answer, const TcxQuestion *question, TcxEffort effort)
{
    const TcxPlan *plan = answer->plan;
    const TcxQuestion asked = {question->problem,    question->rules, TCX_OBJECTIVE_MADDS,
                               question->peak_limit, .n_plans = 1,    .start = plan};

    if (plan->exact || question->objective == TCX_OBJECTIVE_MADDS)
        tcx_effort_cap(&effort, CHEAPER_SECONDS);

    g_autoptr(TcxPlan) least = tcx_solve_best(&asked, effort, &(gboolean){FALSE});

    if (least && !plan->exact && !answer->ordered && !question->peak_limit &&
        tcx_question_compare(question, &least->cost, &plan->cost) < 0) {
        tcx_plan_unref(answer->plan);
        least->exact &= question->objective == TCX_OBJECTIVE_MADDS;
        least->objective = question->objective;
        answer->plan = g_steal_pointer(&least);
    } else if (least && tcx_count_compare(tcx_count_times(least->cost.of[TCX_OBJECTIVE_MADDS], 2),
                                          plan->cost.of[TCX_OBJECTIVE_MADDS]) < 0) {
        answer->cheaper = g_steal_pointer(&least);
    }
}

/* The answer's own order goes first, however the graph would break a tie. */
static void rank_by_graph(TcxAnswer *answer, const TcxQuestion *question, int most)
{
    TcxOrder own = tcx_plan_to_order(answer->plan, answer->graph);

    if (own.moves.n == 0) {
        g_clear_pointer(&answer->graph, tcx_graph_unref);
        return;
    }

    GArray *orders = answer->orders =
        tcx_graph_rank(answer->graph, answer->objective, question->peak_limit, most);

    g_array_prepend_val(orders, own);
    for (guint rank = 1; rank < orders->len;) {
        const TcxOrder *order = tcx_answer_order(answer, (int)rank);

        if (tcx_list_equal(order->moves, own.moves) || (int)rank >= most) {
            g_array_remove_index(orders, rank);
        } else {
            g_ptr_array_add(answer->plans,
                            tcx_plan_from_order(answer->graph, order, answer->objective));
            rank++;
        }
    }
}

static int compare_plans(gconstpointer a, gconstpointer b, gpointer question)
{
    return tcx_question_compare(question, &(*(TcxPlan *const *)a)->cost,
                                &(*(TcxPlan *const *)b)->cost);
}

static void rank_by_search(TcxAnswer *answer, TcxQuestion question, TcxEffort effort)
{
    g_autoptr(GPtrArray) plans = tcx_solve(&question, effort, &(gboolean){FALSE}, NULL);

    for (guint i = 0; plans && i < plans->len && (int)answer->plans->len < question.n_plans; i++) {
        TcxPlan *plan = tcx_plans_get(plans, i);
        const gboolean repeats =
            plan->exact ? tcx_plan_same_steps(plan, answer->plan)
                        : tcx_question_compare(&question, &plan->cost, &answer->plan->cost) == 0;

        if (tcx_question_admits(&question, &plan->cost) && !repeats)
            g_ptr_array_add(answer->plans, tcx_plan_ref(plan));
    }

    /* A search that proves nothing may come upon a better plan while it looks for others. Under a
     * limit only the first is known to fit. */
    if (!answer->plan->exact && !question.peak_limit)
        g_ptr_array_sort_with_data(answer->plans, compare_plans, &question);
    tcx_plan_unref(answer->plan);
    answer->plan = tcx_plan_ref(answer->plans->pdata[0]);
}

/* A sliced plan has no others to stand beside: they would not fit. */
static void add_others(TcxAnswer *answer, const TcxSearch *search, TcxQuestion question,
                       TcxEffort effort)
{
    const TcxEffort untimed = {
        .fixed = TRUE, .work = G_MAXDOUBLE, .cancellable = effort.cancellable};
    const TcxGraphOptions options = {answer->plan->moves, question.given, !search->whole_graph,
                                     search->with_graph ? &untimed : &effort};

    question.n_plans = tcx_plan_n_sliced(answer->plan) > 0 ? 1 : MAX(search->n_ranked, 1);
    if (search->with_graph || question.n_plans > 1)
        answer->graph = tcx_graph_build(question.problem, &options, NULL);
    if (answer->graph)
        rank_by_graph(answer, &question, question.n_plans);
    else if (!search->with_graph && question.n_plans > 1)
        rank_by_search(answer, question, effort);
}

TcxAnswer *tcx_search_with(TcxProblem *problem, const TcxSearch *search, TcxFindFunc find,
                           gpointer data, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    TcxQuestion question = settle_question(problem, search);
    TcxEffort effort = settle_effort(problem, search);
    const double for_front = search->with_front ? FRONT_SHARE : 0;
    const double for_ranking = search->n_ranked > 1 && !search->with_graph ? RANKING_SHARE : 0;
    const double for_cheaper =
        may_have_cheaper(&question) && question.objective != TCX_OBJECTIVE_MADDS ? CHEAPER_SHARE
        : may_have_cheaper(&question) ? CHEAPER_SHARE / 10
                                      : 0;
    g_autoptr(TcxAnswer) answer = g_atomic_rc_box_new0(TcxAnswer);

    if (!tcx_steer_check(problem, question.given, &question.rules, error))
        return NULL;
    answer->plan =
        find(&question,
             tcx_effort_take(&effort, (1 - for_front) * (1 - for_ranking) * (1 - for_cheaper)),
             answer, data, error);
    if (!answer->plan)
        return NULL;

    answer->objective = question.objective;
    answer->ordered = tcx_given_is_set(search->given);
    answer->dictated = tcx_given_n_steps(search->given) == tcx_plan_n_steps(answer->plan);
    if (for_cheaper > 0 && tcx_plan_n_sliced(answer->plan) == 0)
        add_cheaper(answer, &question,
                    tcx_effort_take(&effort, for_front + for_ranking > 0 ? for_cheaper : 1));
    answer->plans = tcx_plans_new();
    g_ptr_array_add(answer->plans, tcx_plan_ref(answer->plan));

    question.rules = 1U << answer->plan->moves;
    question.start = answer->plan;
    question.on_plan = NULL;
    add_others(answer, search, question, tcx_effort_take(&effort, for_front > 0 ? for_ranking : 1));
    question.start = answer->plan;
    if (search->with_front)
        answer->front = tcx_search_front(&question, effort, &answer->front_exact);
    if (g_cancellable_is_cancelled(search->cancellable)) {
        tcx_fail(error, TCX_ERROR_STOPPED, "the search was stopped");
        return NULL;
    }
    answer->plan->search_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return g_steal_pointer(&answer);
}

static TcxPlan *find_plainly(TcxQuestion *question, TcxEffort effort, TcxAnswer *answer,
                             gpointer data, GError **error)
{
    g_autoptr(GPtrArray) plans = tcx_solve(question, effort, &(gboolean){FALSE}, error);

    if (plans && plans->len > 0 && tcx_question_admits(question, &tcx_plans_get(plans, 0)->cost))
        return tcx_plan_ref(plans->pdata[0]);
    if (plans)
        tcx_fail(error, TCX_ERROR_CANNOT_RUN, "no order fits");
    return NULL;
}

TcxAnswer *tcx_search(TcxProblem *problem, const TcxSearch *search, GError **error)
{
    if (search->strategy == TCX_STRATEGY_ORDER)
        return tcx_search_with(problem, search, find_plainly, NULL, error);

    g_autoptr(TcxPlan) plan = tcx_plan_from_strategy(problem, search->strategy);

    return tcx_answer_from_plan(plan);
}

GArray *tcx_search_parse_order(const TcxProblem *problem, const char *text, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    g_autoptr(GArray) order = tcx_ids_new();

    for (guint i = 0; names[i]; i++) {
        const int index = tcx_problem_find_index(problem, g_strstrip(names[i]));
        const char *fault = NULL;

        if (index < 0)
            fault = "is not an index of the problem; write the order as p,r,q";
        else if (index < problem->n_output)
            fault = "is in the output, so it is never summed";
        else if (tcx_list_find(tcx_ids_list(order), index) >= 0)
            fault = "is named twice";
        if (fault) {
            tcx_fail(error, TCX_ERROR_BAD_INPUT, "in the order, \"%s\" %s", names[i], fault);
            return NULL;
        }
        tcx_ids_add(order, index);
    }
    return g_steal_pointer(&order);
}
