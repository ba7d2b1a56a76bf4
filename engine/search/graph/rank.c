#include "engine/search/graph/rank.h"

#define NO_MOVE (-1)
#define FROM_START (-2)

typedef struct {
    const TcxGraph *graph;
    TcxObjective objective;
    gboolean any_move; /* off order or not */
    const TcxCount *peak_limit;
} Rules;

static gboolean permits(const Rules *rules, int move, const TcxCost *cost)
{
    return (rules->any_move || !tcx_graph_move(rules->graph, move)->off_order) &&
           (!rules->peak_limit ||
            tcx_count_compare(cost->of[TCX_OBJECTIVE_PEAK], *rules->peak_limit) <= 0);
}

/* For each state, the least cost (the greatest if `sign` is -1) to `goal`, or FROM_START. */
static TcxCount *extreme_costs(const Rules *rules, int goal, int sign)
{
    const TcxGraph *graph = rules->graph;
    const gboolean to_goal = goal != FROM_START;
    const int n_states = (int)graph->states->len;
    TcxCount *costs = g_new0(TcxCount, n_states);

    for (int state = 0; state < n_states; state++)
        costs[state] = (TcxCount){0, state == goal ? 0 : -1};
    if (!to_goal)
        costs[TCX_START] = graph->before.of[rules->objective];

    for (int i = 0; i < n_states; i++) {
        const TcxState *state =
            tcx_graph_state(graph, graph->sorted[to_goal ? n_states - 1 - i : i]);

        for (int move = state->first_move; move < state->first_move + state->n_moves; move++) {
            const TcxMove *edge = tcx_graph_move(graph, move);
            const TcxCost cost = tcx_graph_move_cost(graph, move);
            const TcxCount known = costs[to_goal ? edge->to : edge->from];
            TcxCount *other = &costs[to_goal ? edge->from : edge->to];

            if (!tcx_cost_is_reached(known) || !permits(rules, move, &cost))
                continue;

            TcxCount joined =
                tcx_objective_join(rules->objective, known, cost.of[rules->objective]);
            if (!tcx_cost_is_reached(*other) || sign * tcx_count_compare(joined, *other) < 0)
                *other = joined;
        }
    }
    return costs;
}

TcxCount *tcx_graph_least_to_reach(const TcxGraph *graph, TcxObjective objective,
                                   const TcxCount *peak_limit)
{
    return extreme_costs(&(Rules){graph, objective, TRUE, peak_limit}, FROM_START, 1);
}

TcxCount *tcx_graph_most_to_reach(const TcxGraph *graph, TcxObjective objective)
{
    return extreme_costs(&(Rules){graph, objective, TRUE, NULL}, FROM_START, -1);
}

TcxCount *tcx_graph_least_to_finish(const TcxGraph *graph, TcxObjective objective,
                                    const TcxCount *peak_limit)
{
    return extreme_costs(&(Rules){graph, objective, TRUE, peak_limit}, graph->goal, 1);
}

static TcxCount cost_by_way_of(const Rules *rules, const TcxCount *onward, int move)
{
    return tcx_objective_join(rules->objective,
                              tcx_graph_move_cost(rules->graph, move).of[rules->objective],
                              onward[tcx_graph_move(rules->graph, move)->to]);
}

GArray *tcx_graph_way_to(const TcxGraph *graph, TcxObjective objective, int goal, TcxList begun)
{
    const Rules rules = {graph, objective, TRUE, NULL};
    g_autofree TcxCount *onward = extreme_costs(&rules, goal, 1);
    GArray *way = tcx_ids_new();

    for (int at = TCX_START; at != goal;) {
        const TcxState *state = tcx_graph_state(graph, at);
        int best = NO_MOVE;

        for (int move = state->first_move; move < state->first_move + state->n_moves; move++) {
            if (!tcx_cost_is_reached(onward[tcx_graph_move(graph, move)->to]) ||
                tcx_list_find(begun, best) >= 0)
                continue;
            if (best == NO_MOVE || tcx_list_find(begun, move) >= 0 ||
                tcx_count_compare(cost_by_way_of(&rules, onward, move),
                                  cost_by_way_of(&rules, onward, best)) < 0)
                best = move;
        }
        tcx_ids_add(way, best);
        at = tcx_graph_move(graph, best)->to;
    }
    return way;
}

TcxCount tcx_graph_worst_cost(const TcxGraph *graph, TcxObjective objective)
{
    g_autofree TcxCount *worst =
        extreme_costs(&(Rules){graph, objective, TRUE, NULL}, graph->goal, -1);

    return worst[TCX_START];
}

TcxCount tcx_graph_count_orders(const TcxGraph *graph)
{
    g_autofree TcxCount *paths = g_new0(TcxCount, graph->states->len);

    for (guint i = graph->states->len; i-- > 0;) {
        const int from = graph->sorted[i];
        const TcxState *state = tcx_graph_state(graph, from);

        paths[from] = tcx_count(from == graph->goal);
        for (int move = state->first_move; move < state->first_move + state->n_moves; move++)
            paths[from] = tcx_count_add(paths[from], paths[tcx_graph_move(graph, move)->to]);
    }
    return paths[TCX_START];
}

/* A bottleneck with a tie-break has no optimal substructure: the cheapest way to a state may lose
 * the tie once a later step sets the cost. So its orders are ranked one level of the bottleneck at
 * a time, by sums alone, among those that stay within the level and touch it. A node is therefore
 * a state, and whether the level has been touched. Summed objectives have one level, touched from
 * the start. */
typedef struct {
    Rules rules;
    TcxObjective summed; /* what ranks the orders within a level */
    const TcxCount *level;
    TcxCost *to_goal; /* by node */
    int *best_move;   /* by node; NO_MOVE at the goal and at dead ends */
} Ranker;

static int node_of(int state, gboolean touched)
{
    return 2 * state + touched;
}

/* The node that `move` leads to, or -1 if no order of this level goes that way. */
static int follow(const Ranker *ranker, int node, int move, const TcxCost *cost)
{
    const TcxGraph *graph = ranker->rules.graph;
    const int excess =
        ranker->level ? tcx_count_compare(cost->of[ranker->rules.objective], *ranker->level) : 0;
    const int next = node_of(tcx_graph_move(graph, move)->to, node % 2 == 1 || excess == 0);

    if (excess > 0 || !permits(&ranker->rules, move, cost))
        return -1;
    return next == node_of(graph->goal, TRUE) || ranker->best_move[next] != NO_MOVE ? next : -1;
}

static void solve_node(Ranker *ranker, int node)
{
    const TcxState *state = tcx_graph_state(ranker->rules.graph, node / 2);

    ranker->best_move[node] = NO_MOVE;
    ranker->to_goal[node] = (TcxCost){0};
    if (!ranker->level && node % 2 == 0)
        return;

    for (int move = state->first_move; move < state->first_move + state->n_moves; move++) {
        const TcxCost cost = tcx_graph_move_cost(ranker->rules.graph, move);
        const int next = follow(ranker, node, move, &cost);

        if (next < 0)
            continue;

        const TcxCost total = tcx_cost_join(cost, ranker->to_goal[next]);

        if (ranker->best_move[node] == NO_MOVE ||
            tcx_cost_compare(&total, &ranker->to_goal[node], ranker->summed) < 0) {
            ranker->best_move[node] = move;
            ranker->to_goal[node] = total;
        }
    }
}

/* An order not yet listed: it follows a listed one for `depth` moves, takes `move`, and goes on by
 * the best moves. Every order is one such detour from exactly one better order. */
typedef struct {
    TcxCost cost;
    int parent;
    int depth;
    int move;
} Detour;

static int compare_detours(gconstpointer a, gconstpointer b, gpointer ranker)
{
    const Detour *one = a;
    const Detour *other = b;
    int sign = tcx_cost_compare(&one->cost, &other->cost, ((Ranker *)ranker)->summed);

    if (sign == 0)
        sign = one->parent - other->parent;
    return sign != 0 ? sign : one->move - other->move;
}

static void queue_detours(Ranker *ranker, GSequence *queue, int node, Detour from)
{
    const TcxState *state = tcx_graph_state(ranker->rules.graph, node / 2);

    for (int move = state->first_move; move < state->first_move + state->n_moves; move++) {
        const TcxCost cost = tcx_graph_move_cost(ranker->rules.graph, move);
        const int next = follow(ranker, node, move, &cost);
        Detour detour = from;

        if (next < 0 || move == ranker->best_move[node])
            continue;
        detour.move = move;
        detour.cost = tcx_cost_join(tcx_cost_join(from.cost, cost), ranker->to_goal[next]);
        g_sequence_insert_sorted(queue, g_memdup2(&detour, sizeof detour), compare_detours, ranker);
    }
}

static void list_order(Ranker *ranker, GSequence *queue, Detour detour, GArray *orders)
{
    g_autoptr(GArray) moves = tcx_ids_new();
    TcxOrder order = {0};
    int node = node_of(TCX_START, !ranker->level);

    for (int depth = 0; ranker->best_move[node] != NO_MOVE; depth++) {
        int move = ranker->best_move[node];

        if (depth < detour.depth)
            move = g_array_index(orders, TcxOrder, detour.parent).moves.at[depth];
        else if (depth == detour.depth)
            move = detour.move;
        else
            queue_detours(ranker, queue, node, (Detour){order.cost, (int)orders->len, depth, 0});

        const TcxCost cost = tcx_graph_move_cost(ranker->rules.graph, move);

        tcx_ids_add(moves, move);
        order.cost = tcx_cost_join(order.cost, cost);
        node = follow(ranker, node, move, &cost);
    }
    order.moves = tcx_list_copy(tcx_ids_list(moves));
    g_array_append_val(orders, order);
}

static void rank_level(Ranker *ranker, GArray *orders, guint most)
{
    const TcxGraph *graph = ranker->rules.graph;
    g_autoptr(GSequence) queue = g_sequence_new(g_free);

    for (guint i = graph->states->len; i-- > 0;) {
        solve_node(ranker, node_of(graph->sorted[i], FALSE));
        solve_node(ranker, node_of(graph->sorted[i], TRUE));
    }
    if (ranker->best_move[node_of(TCX_START, !ranker->level)] == NO_MOVE)
        return;

    list_order(ranker, queue, (Detour){.depth = -1}, orders);
    while (orders->len < most && !g_sequence_is_empty(queue)) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        Detour detour = *(Detour *)g_sequence_get(first);

        g_sequence_remove(first);
        list_order(ranker, queue, detour, orders);
    }
}

static int compare_counts(gconstpointer a, gconstpointer b)
{
    return tcx_count_compare(*(const TcxCount *)a, *(const TcxCount *)b);
}

/* The bottlenecks that some order has, ascending, with repeats. */
static GArray *find_levels(const Rules *rules)
{
    g_autofree TcxCount *before = extreme_costs(rules, FROM_START, 1);
    g_autofree TcxCount *after = extreme_costs(rules, rules->graph->goal, 1);
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(TcxCount));

    for (int move = 0; move < (int)rules->graph->moves->len; move++) {
        const TcxMove *edge = tcx_graph_move(rules->graph, move);
        const TcxCost cost = tcx_graph_move_cost(rules->graph, move);
        const TcxCount own = cost.of[rules->objective];

        if (permits(rules, move, &cost) && tcx_cost_is_reached(before[edge->from]) &&
            tcx_cost_is_reached(after[edge->to]) &&
            tcx_count_compare(own, tcx_count_max(before[edge->from], after[edge->to])) >= 0)
            g_array_append_val(levels, own);
    }
    g_array_sort(levels, compare_counts);
    return levels;
}

static void clear_order(gpointer order)
{
    tcx_list_free(((TcxOrder *)order)->moves);
}

GArray *tcx_graph_rank(const TcxGraph *graph, TcxObjective objective, const TcxCount *peak_limit,
                       int most)
{
    GArray *orders = g_array_new(FALSE, FALSE, sizeof(TcxOrder));
    g_autofree TcxCost *to_goal = g_new0(TcxCost, 2 * (gsize)graph->states->len);
    g_autofree int *best_move = g_new0(int, 2 * (gsize)graph->states->len);
    Ranker ranker = {{graph, objective, FALSE, peak_limit}, objective, NULL, to_goal, best_move};

    g_array_set_clear_func(orders, clear_order);
    if (!tcx_objective_is_bottleneck(objective)) {
        rank_level(&ranker, orders, most);
        return orders;
    }

    g_autoptr(GArray) levels = find_levels(&ranker.rules);

    ranker.summed = tcx_objective_tie_break(objective);
    for (guint i = 0; i < levels->len && (int)orders->len < most; i++) {
        ranker.level = &g_array_index(levels, TcxCount, i);
        if (i == 0 || compare_counts(ranker.level - 1, ranker.level) != 0)
            rank_level(&ranker, orders, most);
    }
    return orders;
}
