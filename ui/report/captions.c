#include "ui/report/captions.h"

#include "ui/report/describe.h"

#define MAX_TOOLTIP_ITEMS 12

void tcx_captions_init(TcxCaptions *captions, const TcxAnswer *answer, const TcxOrder *selected)
{
    *captions =
        (TcxCaptions){answer->graph, answer->objective, tcx_answer_order(answer, 0), selected,
                      tcx_graph_least_to_reach(answer->graph, answer->objective, NULL)};
}

void tcx_captions_clear(TcxCaptions *captions)
{
    g_clear_pointer(&captions->to_reach, g_free);
}

gboolean tcx_order_has_move(const TcxOrder *order, int move)
{
    return order && tcx_list_find(order->moves, move) >= 0;
}

gboolean tcx_order_has_state(const TcxGraph *graph, const TcxOrder *order, int state)
{
    for (int i = 0; order && i < order->moves.n; i++) {
        if (state == TCX_START || tcx_graph_move(graph, order->moves.at[i])->to == state)
            return TRUE;
    }
    return FALSE;
}

static TcxCount add_move(const TcxCaptions *captions, TcxCount before, int move)
{
    return tcx_objective_join(captions->objective, before,
                              tcx_graph_move_cost(captions->graph, move).of[captions->objective]);
}

TcxCount tcx_caption_cumulative(const TcxCaptions *captions, int move)
{
    const TcxOrder *own = captions->selected;
    TcxCount running = tcx_count(0);

    if (!own && captions->graph->order.n > 0)
        own = captions->best;
    if (!tcx_order_has_move(own, move))
        return add_move(captions, captions->to_reach[tcx_graph_move(captions->graph, move)->from],
                        move);
    for (int i = 0; own->moves.at[i] != move; i++)
        running = add_move(captions, running, own->moves.at[i]);
    return add_move(captions, running, move);
}

char *tcx_caption_move(const TcxGraph *graph, int move, TcxCount cumulative)
{
    g_autoptr(GArray) summed = tcx_graph_move_summed(graph, move);
    g_autofree char *names = tcx_describe_index_list(graph->problem, tcx_ids_list(summed), ",");
    g_autofree char *cost = tcx_count_format(cumulative);
    const char *unsummed = tcx_graph_move_factors(graph, move).n > 1 ? "×" : "copy";

    return g_strdup_printf("%s (%s)", summed->len > 0 ? names : unsummed, cost);
}

char *tcx_caption_remaining(const TcxGraph *graph, int state)
{
    g_autoptr(GArray) remaining = tcx_graph_state_remaining(graph, state);

    if (remaining->len == 0)
        return g_strdup(state == graph->goal ? "done" : "nothing to sum");
    return tcx_describe_index_list(graph->problem, tcx_ids_list(remaining), " ");
}

char *tcx_caption_factors(const TcxGraph *graph, int state)
{
    const TcxList factors = tcx_graph_state_factors(graph, state);
    GString *text = g_string_new(NULL);

    for (int i = 0; i < factors.n; i++) {
        g_autofree char *indices =
            tcx_describe_indices(graph->problem, tcx_graph_factor_indices(graph, factors.at[i]));

        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", *indices ? indices : "()");
    }
    return g_string_free(text, FALSE);
}

char *tcx_caption_size(const TcxGraph *graph, int state)
{
    TcxCount size = tcx_graph_state(graph, state)->alive;

    for (int i = 0; state == TCX_START && i < graph->problem->n_tensors; i++)
        size = tcx_count_add(size, tcx_tensor_size(&graph->problem->tensors[i]));

    g_autofree char *number = tcx_count_format(size);
    const char *what = state == graph->goal ? "output " : "";

    return g_strconcat(state == TCX_START ? "inputs " : what, number, NULL);
}

/* "A(i,p)", or "[A·G](i,q,r)" for an intermediate. */
static void append_factor(GString *text, const TcxGraph *graph, int factor)
{
    const TcxProblem *problem = graph->problem;
    g_autofree char *indices =
        tcx_describe_index_list(problem, tcx_graph_factor_indices(graph, factor), ",");

    if (factor < problem->n_inputs) {
        g_string_append(text, tcx_problem_input_tensor(problem, factor)->name);
    } else if (factor == tcx_graph_state_factors(graph, graph->goal).at[0]) {
        g_string_append(text, problem->output_name);
    } else {
        g_autoptr(GArray) inputs = tcx_graph_factor_inputs(graph, factor);

        for (guint i = 0; i < MIN(inputs->len, MAX_TOOLTIP_ITEMS); i++)
            g_string_append_printf(
                text, "%s%s", i > 0 ? "·" : "[",
                tcx_problem_input_tensor(problem, g_array_index(inputs, int, i))->name);
        g_string_append(text, inputs->len > MAX_TOOLTIP_ITEMS ? "·…]" : "]");
    }
    g_string_append_printf(text, "(%s)", indices);
}

static void append_sized_factor(GString *text, const TcxGraph *graph, int factor)
{
    g_autofree char *arithmetic =
        tcx_describe_arithmetic(graph->problem, tcx_graph_factor_indices(graph, factor));

    append_factor(text, graph, factor);
    g_string_append_printf(text, ": %s elements\n", arithmetic);
}

char *tcx_caption_state_tooltip(const TcxCaptions *captions, int state)
{
    const TcxGraph *graph = captions->graph;
    const TcxList factors = tcx_graph_state_factors(graph, state);
    g_autofree char *cost = tcx_count_format(captions->to_reach[state]);
    GString *text = g_string_new(NULL);

    /* Intermediates come last, and matter most. */
    if (factors.n > MAX_TOOLTIP_ITEMS)
        g_string_append_printf(text, "%d more factors\n", factors.n - MAX_TOOLTIP_ITEMS);
    for (int i = MAX(factors.n - MAX_TOOLTIP_ITEMS, 0); i < factors.n; i++)
        append_sized_factor(text, graph, factors.at[i]);
    g_string_append_printf(text, "Best cost to get here (%s): %s",
                           tcx_objective_noun(captions->objective), cost);
    return g_string_free(text, FALSE);
}

char *tcx_caption_move_tooltip(const TcxCaptions *captions, int move)
{
    const TcxGraph *graph = captions->graph;
    const TcxList taken = tcx_graph_move_factors(graph, move);
    const int result = tcx_graph_product(graph, move)->result;
    const TcxList kept = tcx_graph_factor_indices(graph, result);
    g_autoptr(GArray) indices = tcx_graph_move_summed(graph, move);
    g_autofree char *summed = tcx_describe_index_list(graph->problem, tcx_ids_list(indices), ",");
    g_autofree char *cost = tcx_count_format(tcx_caption_cumulative(captions, move));
    GString *text = g_string_new(NULL);

    if (indices->len > 0)
        g_string_append_printf(text, "Σ%s ", summed);
    for (int i = 0; i < MIN(taken.n, MAX_TOOLTIP_ITEMS); i++) {
        g_string_append(text, i > 0 ? " " : "");
        append_factor(text, graph, taken.at[i]);
    }
    g_string_append(text, taken.n > MAX_TOOLTIP_ITEMS ? " …\nMakes " : "\nMakes ");
    append_sized_factor(text, graph, result);

    g_array_prepend_vals(indices, kept.at, kept.n);

    g_autofree char *work = tcx_describe_arithmetic(graph->problem, tcx_ids_list(indices));

    g_string_append_printf(text, "Takes %s multiply-adds\nCost so far (%s): %s", work,
                           tcx_objective_noun(captions->objective), cost);
    return g_string_free(text, FALSE);
}
