#include "engine/search/graph/steps-text.h"

/* Only under single moves do the operands not tell what is summed. */
static void write_step(GString *text, const TcxProblem *problem, TcxMoves rule, TcxList operands,
                       TcxList summed)
{
    tcx_choices_append_step(
        text, operands.at, operands.n,
        rule == TCX_MOVES_SINGLE && summed.n > 0 ? problem->indices[summed.at[0]].name : NULL);
}

static GString *write_steps(const TcxPlan *plan, int n_steps)
{
    GString *text = g_string_new(NULL);

    for (int k = 0; k < n_steps; k++)
        write_step(text, plan->problem, plan->moves, tcx_plan_step(plan, k)->operands,
                   tcx_plan_step(plan, k)->summed);
    return text;
}

char *tcx_prefix_write_plan(const TcxPlan *plan, int n_steps)
{
    return n_steps > 0 ? g_string_free(write_steps(plan, n_steps), FALSE) : NULL;
}

char *tcx_prefix_write_path(const TcxGraph *graph, TcxList moves, const TcxPlan *plan)
{
    GString *text = write_steps(plan, graph->first_step);
    g_autoptr(GArray) factors = g_array_copy(graph->operands);

    for (int k = 0; k < moves.n; k++) {
        g_autoptr(GArray) operands = tcx_graph_take_move(graph, moves.at[k], factors);
        g_autoptr(GArray) summed = tcx_graph_move_summed(graph, moves.at[k]);

        write_step(text, graph->problem, graph->rule, tcx_ids_list(operands), tcx_ids_list(summed));
    }
    return g_string_free(text, FALSE);
}
