#include "engine/compare/quickest.h"

#include "engine/compare/lineup.h"

/* The share of the effort for the graph and the front, if there is one to find. */
#define REST_SHARE 0.1
#define FRONT_SHARE 0.6

/* An order that was given in full is the answer, wherever it ranks. */
static const TcxEntrant *find_winner(const TcxLineup *lineup)
{
    for (guint place = 0; place < lineup->entrants->len; place++) {
        if (tcx_lineup_entrant(lineup, place)->own)
            return tcx_lineup_entrant(lineup, place);
    }
    return tcx_lineup_entrant(lineup, 0);
}

static TcxPlan *take_winner(TcxQuestion *question, TcxEffort effort, TcxAnswer *answer,
                            gpointer data, GError **error)
{
    const TcxLineup *lineup = data;
    const TcxAnswer *cheapest = lineup->best;

    answer->limited = cheapest->limited;
    answer->room = cheapest->room;
    answer->roomier = cheapest->roomier ? tcx_plan_ref(cheapest->roomier) : NULL;
    answer->roomier_bytes = cheapest->roomier_bytes;
    question->peak_limit = answer->limited ? &answer->room : NULL;
    return tcx_plan_ref(find_winner(lineup)->plan);
}

/* Beside a graph, only those that lie in it. */
static void add_runners_up(TcxAnswer *answer, const TcxLineup *lineup, int most)
{
    for (guint place = 1; place < lineup->entrants->len && (int)answer->plans->len < most;
         place++) {
        TcxPlan *plan = tcx_lineup_entrant(lineup, place)->plan;
        const TcxOrder order =
            answer->graph ? tcx_plan_to_order(plan, answer->graph) : (TcxOrder){0};

        if (order.moves.n > 0)
            g_array_append_val(answer->orders, order);
        if (order.moves.n > 0 || !answer->graph)
            g_ptr_array_add(answer->plans, tcx_plan_ref(plan));
    }
}

static TcxSearch take_share(const TcxSearch *search, double share)
{
    TcxSearch part = *search;

    if (search->budget > 0 || search->purpose != TCX_PURPOSE_RUN)
        part.budget = share * (search->budget > 0 ? search->budget : TCX_DEFAULT_BUDGET);
    part.work *= share;
    part.n_ranked = 0;
    return part;
}

TcxAnswer *tcx_search_for(TcxProblem *problem, const TcxSearch *search, const TcxConfig *config,
                          guint64 available, GError **error)
{
    if (!tcx_search_is_for_time(problem, search))
        return tcx_search_to_fit(problem, search, config, available, error);

    const gint64 start = g_get_monotonic_time();
    const double share = search->with_front ? FRONT_SHARE : REST_SHARE;
    const TcxSearch rest = take_share(search, share);
    TcxSearch first = take_share(search, 1 - share);

    first.with_graph = first.with_front = FALSE;

    g_autoptr(TcxLineup) lineup =
        tcx_lineup_new(problem, &first, MAX(search->n_ranked, 1), config, available, error);
    TcxAnswer *answer = lineup ? tcx_search_with(problem, &rest, take_winner, lineup, error) : NULL;

    if (!answer)
        return NULL;
    if (!find_winner(lineup)->own)
        add_runners_up(answer, lineup, search->n_ranked);
    answer->plan->search_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return answer;
}
