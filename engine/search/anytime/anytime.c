#include "engine/search/anytime/anytime.h"

#include "engine/search/anytime/attempt.h"
#include "engine/search/anytime/convert.h"
#include "engine/search/anytime/greedy.h"
#include "engine/search/anytime/sweep.h"

#include <math.h>

/* The trees that are kept. Those within so many bits of a better one count as its copies. */
#define POOL 6
#define ALIKE_BITS 0.03

/* With fixed work a round has this many tries, so that the threads do not change the answer. */
#define FIXED_ROUND 8

/* The length of a try, in sweeps over the simplified network. It grows with each round, to a share
 * of the work so far, and stops growing where more tries do better than longer ones. */
#define FIRST_SWEEPS 400
#define MOST_SWEEPS 40000
#define ROUND_SHARE 0.16

/* Below this many tensors the first plan is annealed too, to bound an exact search tightly. */
#define QUICK_TENSORS 256
#define QUICK_SWEEPS 100
#define QUICK_TEMPERATURE 0.5

/* A network of n tensors has settled after STALE_TURNS n^3 turns without a gain. */
#define STALE_TURNS 1000.0

/* Under index moves a step that sums nothing is part of the next one, and so nearly free, where
 * indices join many tensors. Elsewhere it is an outer product, which those moves cannot make. */
#define INDEX_DISCOUNT (2 * TCX_BIT)

/* The shares of tries that start from a new tree, of those that stay cool, and of those that undo
 * the simplification. All do that where it has left under this share of the tensors. */
#define FRESH_SHARE 0.5
#define COOL_SHARE 0.15
#define THAWED_SHARE 0.05
#define LITTLE_OPEN 0.0625

/* The sweep comes second, since with the largest networks there is time for few starts. */
#define SWEEP TCX_N_GREEDS
#define N_STARTS (SWEEP + 1)
#define START_OF(try) ((N_STARTS - (try) % N_STARTS) % N_STARTS)

typedef struct {
    double low;
    double high;
} Range;

/* Temperatures to start from. A greedy tree's shape survives the first, and melts in the second. */
static const Range cool_start = {0.05, 0.15};
static const Range hot_start = {0.25, 1.2};
static const Range reheating = {0.12, 0.6};

/* The bits by which a cap is under a limit, under the room of a slice, and under the best
 * bottleneck so far. */
static const Range under_limit = {0.3, 3};
static const Range under_room = {1, 2};
static const Range under_best = {0.2, 2};

typedef struct {
    TcxTree *tree;
    gboolean thawed; /* it need not begin as the simplified network does */
    TcxCost cost;
} Member;

typedef struct {
    TcxAttempt attempt;
    TcxDice dice;
    int start; /* if there is no tree yet: a TcxGreed, or SWEEP */
    Member member;
    TcxPlan *plan; /* NULL if there was no time to begin */
} Try;

struct TcxAnytime {
    const TcxQuestion *question;
    TcxNetwork *network;
    TcxTree *simplified;
    TcxDice dice;
    GArray *pool; /* of Member, best first */
    GPtrArray *plans;
    int n_tries;
    double turns;     /* so far */
    double last_gain; /* the turns when the best last changed */
    double turn_rate; /* of one thread, in a second */

    GArray *round; /* of Try */
    int next_try;
};

static const Member *member_at(const TcxAnytime *search, guint place)
{
    return &g_array_index(search->pool, Member, place);
}

static int count_open(const TcxAnytime *search)
{
    return 2 * search->network->n_tensors - search->simplified->n_nodes;
}

static TcxPlan *best_plan_of(const TcxTree *tree, const TcxNetwork *network,
                             const TcxQuestion *question)
{
    TcxPlan *best = NULL;

    for (TcxMoves rule = 0; rule < TCX_N_MOVES; rule++) {
        if (!tcx_question_allows(question, rule))
            continue;

        g_autoptr(TcxPlan) plan = tcx_tree_to_plan(tree, network, question, rule);

        if (!best || tcx_question_compare(question, &plan->cost, &best->cost) < 0) {
            g_clear_pointer(&best, tcx_plan_unref);
            best = g_steal_pointer(&plan);
        }
    }
    return best;
}

/* Finishes the tree for one slice of the problem, and then settles the chunks. */
static TcxPlan *finish_in_slices(const TcxQuestion *question, Try *try, TcxTree *tree)
{
    g_autoptr(TcxProblem) slice = tcx_problem_of_slice(question->problem, try->attempt.chunks);
    g_autoptr(TcxNetwork) network = tcx_network_new(slice);
    TcxQuestion own = *question;
    TcxAttempt attempt = try->attempt;

    own.problem = slice;
    attempt.network = network;
    tcx_attempt_finish(&attempt, tree, &try->dice);

    g_autoptr(TcxPlan) order = best_plan_of(tree, network, &own);
    TcxPlan *plan = tcx_slice_order(question->problem, order, *question->room);

    return plan ? plan : tcx_slice_fully(question->problem, order);
}

static void run_try(const TcxAnytime *search, Try *try)
{
    const TcxQuestion *question = search->question;
    Member *member = &try->member;
    const TcxTree *begun = member->thawed ? NULL : search->simplified;
    g_autofree gint64 *chunks = question->room ? tcx_problem_list_sizes(question->problem) : NULL;

    if (search->plans->len > 0 && tcx_effort_is_spent(try->attempt.effort, -INFINITY))
        return;
    if (!member->tree && try->start == SWEEP)
        member->tree = tcx_sweep_tree(search->network, begun, &try->dice);
    if (!member->tree)
        member->tree =
            tcx_greedy_tree(search->network, begun, try->start % TCX_N_GREEDS, &try->dice);
    try->attempt.chunks = chunks;
    tcx_attempt_heat(&try->attempt, member->tree, &try->dice);

    g_autofree TcxTree *copy = member->thawed ? NULL : tcx_tree_copy(member->tree);
    TcxTree *finished = copy ? copy : member->tree;

    if (chunks) {
        try->plan = finish_in_slices(question, try, finished);
    } else {
        tcx_attempt_finish(&try->attempt, finished, &try->dice);
        try->plan = best_plan_of(finished, search->network, question);
    }
    member->cost = try->plan->cost;
}

static gpointer work(gpointer data)
{
    TcxAnytime *search = data;

    for (int next; (next = g_atomic_int_add(&search->next_try, 1)) < (int)search->round->len;)
        run_try(search, &g_array_index(search->round, Try, next));
    return NULL;
}

/* Of members that cost nearly the same only the best stays, or copies of one would fill the pool.
 */
static gboolean are_alike(const TcxQuestion *question, const Member *a, const Member *b)
{
    return a->thawed == b->thawed &&
           tcx_question_admits(question, &a->cost) == tcx_question_admits(question, &b->cost) &&
           fabs(log2(tcx_count_ratio(a->cost.of[question->objective],
                                     b->cost.of[question->objective]))) < ALIKE_BITS;
}

static void admit(TcxAnytime *search, Member member)
{
    guint place = 0;

    while (place < search->pool->len &&
           tcx_question_compare(search->question, &member_at(search, place)->cost, &member.cost) <
               0)
        place++;
    g_array_insert_val(search->pool, place, member);
    for (guint other = search->pool->len; other-- > 1;) {
        gboolean spare = other >= POOL;

        for (guint better = 0; better < other; better++)
            spare |=
                are_alike(search->question, member_at(search, better), member_at(search, other));
        if (spare)
            g_array_remove_index(search->pool, other);
    }
}

static void collect(TcxAnytime *search, Try *try)
{
    const TcxQuestion *question = search->question;
    g_autoptr(TcxPlan) plan = try->plan;

    search->turns += try->attempt.turns;
    if (!plan) {
        g_free(try->member.tree);
        return;
    }
    admit(search, try->member);
    if (tcx_question_keep(question, search->plans, plan) == 0) {
        search->last_gain = search->turns;
        if (question->on_plan && tcx_question_admits(question, &plan->cost))
            question->on_plan(plan, question->on_plan_data);
    }
}

static void run_round(TcxAnytime *search, int threads)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();

    search->next_try = 0;
    for (int i = 1; i < MIN(threads, (int)search->round->len); i++) {
        GThread *helper = g_thread_try_new("search", work, search, NULL);

        if (helper)
            g_ptr_array_add(helpers, helper);
    }
    work(search);
    for (guint i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
    for (guint i = 0; i < search->round->len; i++)
        collect(search, &g_array_index(search->round, Try, i));
    g_array_set_size(search->round, 0);
}

static double within(TcxDice *dice, Range range)
{
    return range.low * pow(range.high / range.low, tcx_dice_share(dice));
}

static gboolean by_chance(TcxDice *dice, double chance)
{
    return tcx_dice_share(dice) < chance;
}

/* Some tries for memory go by work, whose landscape is smoother. A bottleneck is pressed by a cap
 * at or under the best so far. A limit leaves a result part of the room, since its operands need
 * some too. */
static TcxPrice choose_price(const TcxAnytime *search, TcxDice *dice)
{
    const TcxQuestion *question = search->question;
    TcxPrice price = {.by_size = question->objective == TCX_OBJECTIVE_MEMORY &&
                                 (search->pool->len == 0 || by_chance(dice, 0.7))};
    double cap = INFINITY;

    if (question->peak_limit)
        cap = tcx_count_log2(*question->peak_limit) - within(dice, under_limit);
    if (question->room)
        cap = log2(MAX(tcx_room_beside_output(question->problem, *question->room), 1)) -
              within(dice, under_room);
    if (tcx_objective_is_bottleneck(question->objective)) {
        price.by_size = search->pool->len == 0 || by_chance(dice, 0.4);
        if (!price.by_size)
            cap = fmin(cap, tcx_count_log2(member_at(search, 0)->cost.of[TCX_OBJECTIVE_LARGEST]) -
                                (by_chance(dice, 0.5) ? 0 : within(dice, under_best)));
    }
    price.cap = (TcxBits)(CLAMP(cap, 0, 1e9) * TCX_BIT);
    if (!tcx_question_allows(question, TCX_MOVES_PAIR) ||
        (question->rules != 1U << TCX_MOVES_PAIR && by_chance(dice, 0.25)))
        price.discount = search->network->has_hubs ? INDEX_DISCOUNT : -INDEX_DISCOUNT;
    return price;
}

static Try *add_try(TcxAnytime *search, double turns, const TcxEffort *effort)
{
    Try try = {.dice = tcx_dice_roll(&search->dice), .start = START_OF(search->n_tries)};

    try.attempt = (TcxAttempt){.network = search->network,
                               .n_frozen = search->simplified->n_nodes,
                               .price = choose_price(search, &try.dice),
                               .turns = turns,
                               .effort = effort};
    search->n_tries++;
    g_array_append_val(search->round, try);
    return &g_array_index(search->round, Try, search->round->len - 1);
}

static void thaw(Try *try)
{
    try->member.thawed = TRUE;
    try->attempt.n_frozen = 0;
}

/* Hot tries find a better basin, and mild ones the bottom of it. Which matters differs from network
 * to network, so there are always some of each. */
static void choose_start(const TcxAnytime *search, Try *try, gboolean may_be_fresh)
{
    TcxDice *dice = &try->dice;
    const gboolean cool = !search->question->room && by_chance(dice, COOL_SHARE);

    if (may_be_fresh && by_chance(dice, FRESH_SHARE)) {
        try->attempt.temperature = within(dice, cool ? cool_start : hot_start);
    } else {
        const Member *parent =
            member_at(search, (guint)(pow(tcx_dice_share(dice), 2) * search->pool->len));

        try->member = (Member){tcx_tree_copy(parent->tree), parent->thawed, parent->cost};
        try->attempt.temperature = cool ? 0 : within(dice, reheating);
    }
    if (try->member.thawed || count_open(search) < LITTLE_OPEN * search->network->n_tensors ||
        by_chance(dice, THAWED_SHARE))
        thaw(try);
}

static void clear_member(gpointer member)
{
    g_free(((Member *)member)->tree);
}

TcxAnytime *tcx_anytime_new(const TcxQuestion *question, const TcxEffort *effort)
{
    TcxAnytime *search = g_new0(TcxAnytime, 1);
    const int n_tensors = question->problem->n_inputs;
    TcxEffort untimed = *effort;

    untimed.fixed = TRUE;
    search->question = question;
    search->network = tcx_network_new(question->problem);
    search->simplified = tcx_simplify(search->network);
    search->dice = effort->seed;
    search->pool = g_array_new(FALSE, FALSE, sizeof(Member));
    g_array_set_clear_func(search->pool, clear_member);
    search->plans = tcx_plans_new();
    search->round = g_array_new(FALSE, FALSE, sizeof(Try));
    search->turn_rate = TCX_WORK_PER_SECOND;

    Try *first =
        add_try(search, n_tensors <= QUICK_TENSORS ? QUICK_SWEEPS * n_tensors : 0, &untimed);

    first->attempt.temperature = QUICK_TEMPERATURE;
    if (n_tensors <= QUICK_TENSORS)
        thaw(first);
    if (question->start) {
        Try *given = add_try(search, 0, &untimed);

        given->member.tree = tcx_tree_from_plan(question->start, search->network);
        thaw(given);
    }
    run_round(search, 1);
    if (question->start && question->start->problem == question->problem &&
        question->start->slices->len == 0 && !question->room &&
        tcx_question_allows(question, question->start->moves)) {
        g_autoptr(TcxPlan) given = tcx_plan_copy(question->start);

        given->objective = question->objective;
        given->exact = FALSE;
        tcx_question_keep(question, search->plans, given);
    }
    return search;
}

void tcx_anytime_free(TcxAnytime *search)
{
    tcx_network_free(search->network);
    g_free(search->simplified);
    g_array_unref(search->pool);
    g_array_unref(search->round);
    g_ptr_array_unref(search->plans);
    g_free(search);
}

void tcx_anytime_run(TcxAnytime *search, const TcxEffort *effort)
{
    const double n_tensors = search->network->n_tensors;
    const double sweep = MAX(count_open(search), n_tensors / 8);
    const int n_tries = effort->fixed ? FIXED_ROUND : effort->threads;
    const double before = search->turns;

    if (search->n_tries <= 2) {
        for (int i = 0; i < N_STARTS; i++)
            add_try(search, 0, effort);
        run_round(search, effort->threads);
    }
    while (!tcx_effort_is_spent(effort, search->turns - before) &&
           search->turns - search->last_gain < STALE_TURNS * pow(n_tensors, 3)) {
        const gint64 start = g_get_monotonic_time();
        const double left = effort->fixed ? (effort->work - search->turns + before) / n_tries
                                          : 0.9 * search->turn_rate *
                                                (double)(effort->deadline - start) / G_USEC_PER_SEC;
        const double wanted = MIN(ROUND_SHARE * search->turns / n_tries, MOST_SWEEPS * sweep);
        const double turns =
            MAX(MIN(MAX(wanted, FIRST_SWEEPS * sweep), left), QUICK_SWEEPS * sweep / 4);

        for (int i = 0; i < n_tries; i++) {
            Try *try = add_try(search, turns, effort);

            choose_start(search, try, turns >= wanted);
        }
        run_round(search, effort->threads);
        search->turn_rate = turns * G_USEC_PER_SEC / (double)MAX(g_get_monotonic_time() - start, 1);
    }
}

GPtrArray *tcx_anytime_plans(const TcxAnytime *search)
{
    return search->plans;
}
