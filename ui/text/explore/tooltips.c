#include "ui/text/explore/tooltips.h"

#include "ui/text/describe.h"
#include "ui/text/explore/facts.h"

#define MOST_FACTORS 10

/* Takes the name. */
static void append_sized(GString *text, char *name, const TcxProblem *problem, TcxList indices)
{
    g_autofree char *arithmetic = tcx_describe_arithmetic(problem, indices, "element");

    g_string_append_printf(text, "%s: %s\n", name, arithmetic);
    g_free(name);
}

static void append_factor(GString *text, const TcxGraph *graph, int factor)
{
    append_sized(text, tcx_caption_factor(graph, factor), graph->problem,
                 tcx_graph_factor_indices(graph, factor));
}

static void append_work(GString *text, const TcxProblem *problem, TcxList kept, TcxList summed)
{
    g_autoptr(GArray) touched = g_array_append_vals(tcx_ids_new(), kept.at, kept.n);
    g_autofree char *work = tcx_describe_arithmetic(
        problem, tcx_ids_list(g_array_append_vals(touched, summed.at, summed.n)), "multiply-add");

    g_string_append_printf(text, "Takes %s\n", work);
}

static void append_state(GString *text, const TcxGraph *graph, int state)
{
    const TcxList factors = tcx_graph_state_factors(graph, state);

    /* Intermediates come last, and matter most. */
    if (factors.n > MOST_FACTORS)
        g_string_append_printf(text, "%d more factors\n", factors.n - MOST_FACTORS);
    for (int i = MAX(factors.n - MOST_FACTORS, 0); i < factors.n; i++)
        append_factor(text, graph, factors.at[i]);
}

static void append_move(GString *text, const TcxCaptions *captions, int move)
{
    const TcxGraph *graph = captions->graph;
    const TcxList taken = tcx_graph_move_factors(graph, move);
    const int result = tcx_graph_product(graph, move)->result;
    g_autoptr(GArray) summed = tcx_graph_move_summed(graph, move);
    g_autofree char *names = tcx_describe_brief_list(graph->problem, tcx_ids_list(summed));

    if (summed->len > 0)
        g_string_append_printf(text, "Σ%s ", names);
    for (int i = 0; i < MIN(taken.n, MOST_FACTORS); i++) {
        g_autofree char *factor = tcx_caption_factor(graph, taken.at[i]);

        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", factor);
    }
    append_factor(g_string_append(text, taken.n > MOST_FACTORS ? " …\nMakes " : "\nMakes "), graph,
                  result);
    append_work(text, graph->problem, tcx_graph_factor_indices(graph, result),
                tcx_ids_list(summed));
    if (tcx_caption_is_blocked(captions, move)) {
        g_autofree char *room = tcx_describe_amount(graph->problem, captions->peak_limit, TRUE);
        g_autofree char *held = tcx_describe_amount(
            graph->problem, tcx_graph_move_cost(graph, move).of[TCX_OBJECTIVE_PEAK], TRUE);

        g_string_append_printf(
            text, "Over the memory limit: it holds %s, and only %s fit beside the inputs\n", held,
            room);
    }
}

char *tcx_tooltip_of(const TcxViewModel *model, TcxPick pick)
{
    const TcxPlan *plan = model->plan;
    g_auto(TcxSelection) selection;

    tcx_selection_init(&selection, model, pick);
    if (selection.pick.kind == TCX_PICK_NONE)
        return NULL;

    g_autofree char *costs = tcx_facts_costs(model, &selection);
    GString *text = g_string_new(NULL);

    if (pick.kind == TCX_PICK_MOVE) {
        append_move(text, &model->captions, pick.id);
    } else if (pick.kind == TCX_PICK_STATE) {
        append_state(text, model->captions.graph, pick.id);
    } else if (pick.kind == TCX_PICK_INPUT) {
        append_sized(text, tcx_describe_tensor(plan, pick.id), plan->problem,
                     tcx_plan_operand_indices(plan, pick.id));
    } else if (pick.kind == TCX_PICK_POSITION && pick.id > 0) {
        const TcxPlanStep *step = tcx_plan_step(plan, pick.id - 1);

        append_sized(text, tcx_describe_step(plan, pick.id - 1), plan->slice, step->result);
        append_work(text, plan->slice, step->result, step->summed);
    } else {
        g_autofree char *what = tcx_facts_what(model, &selection);

        g_string_append_printf(text, "%s\n", what);
    }
    g_auto(GStrv) parts = g_strsplit(costs, " · ", -1);

    for (GStrv part = parts; *part; part++)
        g_string_append_printf(text, "%s%c%s", part > parts ? "\n" : "", g_ascii_toupper(**part),
                               *part + 1);
    return g_string_free(text, FALSE);
}

char *tcx_tooltip_of_plan(const TcxPlan *plan)
{
    g_autofree char *order = tcx_describe_order(plan);
    GString *text = g_string_new(order);

    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
        g_autofree char *cost = tcx_describe_cost(plan, objective);

        g_string_append_printf(text, "\n%s", cost);
    }
    return g_string_free(text, FALSE);
}
