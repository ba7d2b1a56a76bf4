#include "engine/search/graph/order.h"

#include "engine/plan/construct.h"

TcxPlan *tcx_plan_from_order(const TcxGraph *graph, const TcxOrder *order, TcxObjective objective)
{
    TcxPlan *plan = tcx_plan_new(graph->problem, graph->rule, objective);
    g_autoptr(GArray) factors = g_array_copy(graph->operands);

    for (int i = 0; i < order->moves.n; i++) {
        g_autoptr(GArray) summed = tcx_graph_move_summed(graph, order->moves.at[i]);
        g_autoptr(GArray) operands = tcx_graph_take_move(graph, order->moves.at[i], factors);

        tcx_plan_add_step(plan, tcx_ids_list(operands), tcx_ids_list(summed),
                          i == order->moves.n - 1);
    }
    return plan;
}

static gboolean makes_step(const TcxGraph *graph, int move, TcxList taken, TcxList result)
{
    const int made = tcx_graph_product(graph, move)->result;

    return tcx_list_equal(tcx_graph_move_factors(graph, move), taken) &&
           tcx_list_equal(tcx_graph_factor_indices(graph, made), result);
}

TcxOrder tcx_plan_to_order(const TcxPlan *plan, const TcxGraph *graph)
{
    g_autoptr(GArray) factors = g_array_copy(graph->operands);
    g_autoptr(GArray) moves = tcx_ids_new();
    g_autoptr(GArray) taken = tcx_ids_new();
    const TcxState *state = tcx_graph_state(graph, TCX_START);
    TcxCost cost = graph->before;

    for (int k = graph->first_step; k < tcx_plan_n_steps(plan); k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const int end = state->first_move + state->n_moves;
        int move = state->first_move;

        g_array_set_size(taken, 0);
        for (int i = 0; i < step->operands.n; i++)
            tcx_ids_add(taken, g_array_index(factors, int, step->operands.at[i]));
        tcx_ids_normalise(taken);
        while (move < end && !makes_step(graph, move, tcx_ids_list(taken), step->result))
            move++;
        if (move == end && graph->partial)
            break;
        if (move == end)
            return (TcxOrder){0};
        tcx_ids_add(moves, move);
        tcx_ids_add(factors, tcx_graph_product(graph, move)->result);
        cost = tcx_cost_join(cost, tcx_graph_move_cost(graph, move));
        state = tcx_graph_state(graph, tcx_graph_move(graph, move)->to);
    }
    return (TcxOrder){tcx_list_copy(tcx_ids_list(moves)), cost};
}
