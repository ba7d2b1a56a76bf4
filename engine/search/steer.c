#include "engine/search/steer.h"

/* Returns how many it could make. */
static int take_steps(TcxDraft *draft, TcxGiven given)
{
    int k = 0;

    while (k < tcx_given_n_steps(given) && tcx_draft_take(draft, tcx_given_step(given, k)))
        k++;
    return k;
}

gboolean tcx_steer_check(TcxProblem *problem, TcxGiven given, guint *rules, GError **error)
{
    const gboolean one_rule = (*rules & (*rules - 1)) == 0;
    TcxMoves nearest = TCX_MOVES_INDEX;
    int furthest = -1;

    for (TcxMoves rule = 0; given.steps && rule < TCX_N_MOVES; rule++) {
        if (!(*rules >> rule & 1))
            continue;

        g_autoptr(TcxDraft) draft = tcx_draft_new(problem, rule, TCX_OBJECTIVE_MADDS);
        const int taken = take_steps(draft, given);

        if (taken < tcx_given_n_steps(given))
            *rules &= ~(1U << rule);
        if (taken > furthest) {
            furthest = taken;
            nearest = rule;
        }
    }
    if (*rules == 0 && tcx_given_step(given, 0)->from_path)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "step %d of the path is not one of the %s moves; pair moves take any path",
                        furthest + 1, tcx_moves_names[nearest]);
    return *rules != 0 ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "step %d of @steps is not one of the %s moves at that point; change the moves, "
                    "or correct the line or delete it",
                    furthest + 1, one_rule ? tcx_moves_names[nearest] : "index or pair");
}

TcxDraft *tcx_steer_follow(TcxProblem *problem, TcxGiven given, TcxMoves rule,
                           TcxObjective objective)
{
    TcxDraft *draft = tcx_draft_new(problem, rule, objective);

    for (int i = 0; i < given.sums.n; i++)
        tcx_draft_sum(draft, given.sums.at[i]);
    take_steps(draft, given);
    return draft;
}

/* By input of the whole problem: the input of the rest that takes its place in a tree, or -1. What
 * the steps have made stands where its operand of most indices stood. */
static GArray *find_stand_ins(const TcxPlan *begun)
{
    const int n_inputs = begun->problem->n_inputs;
    g_autoptr(GArray) places = tcx_ids_new(); /* by operand: an input, or -1 once it is taken */
    GArray *stand_ins = tcx_ids_new();
    int n_at_hand = 0;

    for (int input = 0; input < n_inputs; input++) {
        tcx_ids_add(places, input);
        tcx_ids_add(stand_ins, -1);
    }
    for (int k = 0; k < tcx_plan_n_steps(begun); k++) {
        const TcxList operands = tcx_plan_step(begun, k)->operands;
        int widest = operands.at[0];

        for (int i = 1; i < operands.n; i++) {
            if (tcx_plan_operand_indices(begun, operands.at[i]).n >
                tcx_plan_operand_indices(begun, widest).n)
                widest = operands.at[i];
        }
        tcx_ids_add(places, g_array_index(places, int, widest));
        for (int i = 0; i < operands.n; i++)
            g_array_index(places, int, operands.at[i]) = -1;
    }
    for (guint operand = 0; operand < places->len; operand++) {
        if (g_array_index(places, int, operand) >= 0)
            g_array_index(stand_ins, int, g_array_index(places, int, operand)) = n_at_hand++;
    }
    return stand_ins;
}

TcxPlan *tcx_steer_project(const TcxDraft *draft, TcxProblem *rest, const TcxPlan *model)
{
    g_autoptr(GArray) made = find_stand_ins(tcx_draft_plan(draft)); /* by operand of the model */
    g_autoptr(TcxDraft) own = tcx_draft_new(rest, TCX_MOVES_PAIR, model->objective);

    for (int k = 0; k < tcx_plan_n_steps(model); k++) {
        const TcxList operands = tcx_plan_step(model, k)->operands;
        int result = -1;

        for (int i = 0; i < operands.n; i++) {
            const int next = g_array_index(made, int, operands.at[i]);

            result = result < 0 || next < 0
                         ? MAX(result, next)
                         : tcx_draft_multiply(own, (TcxList){(const int[]){result, next}, 2});
        }
        tcx_ids_add(made, result);
    }
    return tcx_draft_finish(own);
}

static gboolean is_given(const TcxPlanStep *step, const TcxGivenStep *given)
{
    g_autoptr(GArray) operands = g_array_copy(given->operands);

    tcx_ids_normalise(operands);
    return tcx_list_equal(step->operands, tcx_ids_list(operands)) &&
           (given->pick < 0 || tcx_list_find(step->summed, given->pick) >= 0);
}

int tcx_steer_count_followed(const TcxPlan *plan, TcxGiven given)
{
    int k = 0;

    while (k < MIN(tcx_given_n_steps(given), tcx_plan_n_steps(plan)) &&
           is_given(tcx_plan_step(plan, k), tcx_given_step(given, k)))
        k++;
    return k;
}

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

char *tcx_steer_write_plan(const TcxPlan *plan, int n_steps)
{
    return n_steps > 0 ? g_string_free(write_steps(plan, n_steps), FALSE) : NULL;
}

char *tcx_steer_write_path(const TcxGraph *graph, TcxList moves, const TcxPlan *plan)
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
