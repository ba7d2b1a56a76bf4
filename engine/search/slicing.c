#include "engine/search/slicing.h"

#include "engine/search/anytime/anytime.h"
#include "engine/search/solve.h"

#include <math.h>

/* The room is narrowed over so many rounds at most, by this many bits in each at least, so that the
 * order can give way to each few slices before the next are chosen. */
#define MOST_ROUNDS 6
#define LEAST_BITS 2.0

/* Where exact searches go first, they have this share of the effort. */
#define EXACT_SHARE 0.5

typedef struct {
    const TcxQuestion *question;
    TcxRoom room;
    TcxPlan *best;
    gboolean proven; /* each order was the best for its slices */
} Search;

static void offer(TcxPlan *plan, gpointer data)
{
    Search *search = data;
    const TcxQuestion *question = search->question;

    if (!tcx_sliced_is_better(plan, search->best))
        return;
    g_clear_pointer(&search->best, tcx_plan_unref);
    search->best = tcx_plan_copy(plan);
    search->best->objective = question->objective;
    if (question->on_plan)
        question->on_plan(search->best, question->on_plan_data);
}

static void try_order(Search *search, const TcxPlan *order)
{
    g_autoptr(TcxPlan) plan = tcx_slice_order(search->question->problem, order, search->room);

    offer(plan, search);
}

/* Slices `order` for 2^spare times the room, and returns the best order of such a slice. */
static TcxPlan *reorder(Search *search, const TcxPlan *order, double spare, TcxEffort effort)
{
    const TcxQuestion *question = search->question;
    const double beside = tcx_room_beside_output(question->problem, search->room);
    const double room = floor(beside * exp2(MIN(spare, 400)));
    g_autoptr(TcxPlan) sliced = tcx_slice_order(
        question->problem, order,
        (TcxRoom){search->room.elements - beside + room, search->room.least_slices});

    if (!sliced)
        return NULL;

    const TcxCount limit = tcx_count_add(tcx_count(room), tcx_problem_output_size(sliced->slice));
    const TcxQuestion asked = {sliced->slice,  question->rules, TCX_OBJECTIVE_MADDS,
                               &limit,         question->given, 1,
                               .start = sliced};
    gboolean proven = FALSE;
    TcxPlan *plan = tcx_solve_best(&asked, effort, &proven);

    search->proven &= proven;
    return plan;
}

/* Narrows the room from what `start` needs, and goes on from each round's order. */
static void narrow(Search *search, const TcxPlan *start, TcxEffort effort)
{
    const double excess =
        tcx_count_log2(tcx_plan_held(start)) -
        log2(MAX(tcx_room_beside_output(search->question->problem, search->room), 1));
    const int rounds = (int)CLAMP(excess / LEAST_BITS, 1, MOST_ROUNDS);
    g_autoptr(TcxPlan) order = tcx_plan_copy(start);

    for (int left = rounds; left > 0 && order && !tcx_effort_is_spent(&effort, 0); left--) {
        g_autoptr(TcxPlan) earlier = g_steal_pointer(&order);

        order = reorder(search, earlier, excess * (left - 1) / rounds,
                        tcx_effort_take(&effort, 1.0 / left));
        if (order)
            try_order(search, order);
    }
}

static void anneal(Search *search, const TcxEffort *effort)
{
    g_autoptr(TcxPlan) start = tcx_plan_ref(search->best);
    const TcxQuestion asked = {search->question->problem,
                               search->question->rules,
                               TCX_OBJECTIVE_MADDS,
                               .n_plans = 1,
                               .start = start,
                               .room = &search->room,
                               .on_plan = offer,
                               .on_plan_data = search};
    g_autoptr(TcxAnytime) anytime = tcx_anytime_new(&asked, effort);

    tcx_anytime_run(anytime, effort);
}

/* An order of little work may slice far worse than a lean one, so each start is followed. The
 * annealing cannot keep to a given start. */
TcxPlan *tcx_search_slices(const TcxQuestion *question, const GPtrArray *starts, TcxRoom room,
                           TcxEffort effort)
{
    const gboolean ordered = tcx_given_is_set(question->given);
    const gboolean alternates = ordered || tcx_plans_get(starts, 0)->exact;
    TcxEffort exact = tcx_effort_take(&effort, ordered ? 1 : alternates ? EXACT_SHARE : 0);
    Search search = {question, room, NULL, alternates};

    for (guint i = 0; i < starts->len && (!search.best || !tcx_effort_is_spent(&exact, 0)); i++) {
        try_order(&search, starts->pdata[i]);
        narrow(&search, starts->pdata[i], tcx_effort_take(&exact, 1.0 / (starts->len - i)));
    }
    if (search.best && !ordered && !search.proven && !tcx_effort_is_spent(&effort, 0))
        anneal(&search, &effort);
    return search.best;
}
