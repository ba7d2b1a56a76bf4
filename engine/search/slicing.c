#include "engine/search/slicing.h"

#include "engine/search/solve.h"

#include <math.h>

/* The room is narrowed over so many rounds at most, by this many bits in each at least, so that the
 * order can give way to each few slices before the next are chosen. */
#define MOST_ROUNDS 8
#define LEAST_BITS 2.0

/* Then the room is widened by a bit or two and narrowed again, to trade some slices for others. */
#define MORE_ROUNDS 6

typedef struct {
    const TcxQuestion *question;
    TcxRoom room;
    double output; /* its elements */
    TcxPlan *best;
} Search;

/* Says whether it is the best so far. */
static gboolean try_order(Search *search, const TcxPlan *order)
{
    const TcxQuestion *question = search->question;
    g_autoptr(TcxPlan) plan = tcx_slice_order(question->problem, order, search->room);

    if (!tcx_sliced_is_better(plan, search->best))
        return FALSE;
    g_clear_pointer(&search->best, tcx_plan_unref);
    plan->objective = question->objective;
    search->best = g_steal_pointer(&plan);
    if (question->on_plan)
        question->on_plan(search->best, question->on_plan_data);
    return TRUE;
}

/* Slices `order` for 2^spare times the room, and returns the best order of such a slice. */
static TcxPlan *reorder(const Search *search, const TcxPlan *order, double spare, TcxEffort effort)
{
    const double room = (search->room.elements - search->output) * exp2(MIN(spare, 800));
    g_autoptr(TcxPlan) sliced =
        tcx_slice_order(search->question->problem, order,
                        (TcxRoom){search->output + room, search->room.least_slices});

    if (!sliced)
        return NULL;

    const TcxPlanStep *last = tcx_plan_step(sliced, tcx_plan_n_steps(sliced) - 1);
    const TcxCount limit = tcx_count_add(tcx_count(floor(room)), last->size);
    const TcxQuestion question = {sliced->slice, search->question->rules, TCX_OBJECTIVE_MADDS,
                                  &limit,        search->question->order, 1,
                                  sliced,        .refines = TRUE};
    g_autoptr(GPtrArray) plans = tcx_solve(&question, effort, &(gboolean){FALSE}, NULL);

    return plans && plans->len > 0 ? tcx_plan_ref(plans->pdata[0]) : NULL;
}

TcxPlan *tcx_search_slices(const TcxQuestion *question, const GPtrArray *starts, TcxRoom room,
                           TcxEffort effort)
{
    const TcxProblem *problem = question->problem;
    Search search = {question, room, 1, NULL};
    g_autoptr(TcxPlan) order = NULL;

    for (int index = 0; index < problem->n_output; index++)
        search.output *= (double)problem->indices[index].size;
    for (guint i = 0; i < starts->len; i++) {
        if (try_order(&search, starts->pdata[i])) {
            g_clear_pointer(&order, tcx_plan_unref);
            order = tcx_plan_ref(starts->pdata[i]);
        }
    }
    if (!order)
        return NULL;

    const double excess = tcx_count_log2(order->cost.of[TCX_OBJECTIVE_PEAK]) -
                          log2(MAX(room.elements - search.output, 1));
    const int narrowing = (int)CLAMP(excess / LEAST_BITS, 1, MOST_ROUNDS);
    const int rounds = narrowing + MORE_ROUNDS;

    for (int round = 0; round < rounds && order && !tcx_effort_is_spent(&effort, 0); round++) {
        const int left = rounds - round;
        const double spare = round < narrowing ? excess * (narrowing - 1 - round) / narrowing
                                               : 2.0 * (left % 2 == 0);
        TcxEffort part = tcx_effort_take(&effort, 1.0 / left);
        g_autoptr(TcxPlan) earlier = g_steal_pointer(&order);

        part.seed += round;
        order =
            reorder(&search, round >= narrowing && spare > 0 ? search.best : earlier, spare, part);
        if (order)
            try_order(&search, order);
    }
    return search.best;
}
