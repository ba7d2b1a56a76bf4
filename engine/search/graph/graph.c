#include "engine/search/graph/graph.h"

TcxGraph *tcx_graph_new(TcxProblem *problem, TcxMoves rule, TcxList order)
{
    TcxGraph *graph = g_atomic_rc_box_new0(TcxGraph);

    graph->problem = tcx_problem_ref(problem);
    graph->rule = rule;
    graph->order = tcx_list_copy(order);
    graph->goal = -1;
    graph->operands = tcx_ids_new();
    graph->states = g_array_new(FALSE, FALSE, sizeof(TcxState));
    graph->moves = g_array_new(FALSE, FALSE, sizeof(TcxMove));
    graph->products = g_array_new(FALSE, FALSE, sizeof(TcxProduct));
    graph->factor_sizes = g_array_new(FALSE, FALSE, sizeof(TcxCount));
    graph->input_words = (problem->n_inputs + TCX_WORD_BITS - 1) / TCX_WORD_BITS;
    graph->state_keys = tcx_interner_new();
    graph->product_keys = tcx_interner_new();
    graph->factor_keys = tcx_interner_new();
    return graph;
}

TcxGraph *tcx_graph_ref(TcxGraph *graph)
{
    return g_atomic_rc_box_acquire(graph);
}

static void clear(gpointer data)
{
    TcxGraph *graph = data;

    tcx_problem_unref(graph->problem);
    tcx_list_free(graph->order);
    g_array_unref(graph->states);
    g_array_unref(graph->moves);
    g_free(graph->sorted);
    g_array_unref(graph->operands);
    g_array_unref(graph->products);
    g_array_unref(graph->factor_sizes);
    tcx_interner_free(graph->state_keys);
    tcx_interner_free(graph->product_keys);
    tcx_interner_free(graph->factor_keys);
}

void tcx_graph_unref(TcxGraph *graph)
{
    g_atomic_rc_box_release_full(graph, clear);
}

static TcxList skip(TcxList list, int count)
{
    return (TcxList){list.at + count, list.n - count};
}

TcxList tcx_graph_state_factors(const TcxGraph *graph, int state)
{
    return tcx_interner_get(graph->state_keys, state);
}

TcxList tcx_graph_move_factors(const TcxGraph *graph, int move)
{
    return tcx_graph_product_factors(graph, tcx_graph_move(graph, move)->product);
}

TcxList tcx_graph_product_factors(const TcxGraph *graph, int product)
{
    return skip(tcx_interner_get(graph->product_keys, product), 1);
}

GArray *tcx_graph_take_move(const TcxGraph *graph, int move, GArray *factors)
{
    const TcxList taken = tcx_graph_move_factors(graph, move);
    GArray *operands = tcx_ids_new();

    for (int i = 0; i < taken.n; i++)
        tcx_ids_add(operands, tcx_list_find(tcx_ids_list(factors), taken.at[i]));
    tcx_ids_normalise(operands);
    tcx_ids_add(factors, tcx_graph_product(graph, move)->result);
    return operands;
}

TcxList tcx_graph_factor_indices(const TcxGraph *graph, int factor)
{
    if (factor < graph->problem->n_inputs) {
        const TcxInput *input = &graph->problem->inputs[factor];

        return (TcxList){input->indices, input->n_indices};
    }
    return skip(tcx_interner_get(graph->factor_keys, factor), graph->input_words + 1);
}

GArray *tcx_graph_factor_inputs(const TcxGraph *graph, int factor)
{
    const int *words = tcx_interner_get(graph->factor_keys, factor).at;
    GArray *inputs = tcx_ids_new();

    for (int input = 0; input < graph->problem->n_inputs; input++) {
        if ((guint32)words[input / TCX_WORD_BITS] >> input % TCX_WORD_BITS & 1)
            tcx_ids_add(inputs, input);
    }
    return inputs;
}

static GArray *unsummed_in(const TcxGraph *graph, TcxList factors)
{
    GArray *unsummed = tcx_ids_new();

    for (int i = 0; i < factors.n; i++) {
        TcxList indices = tcx_graph_factor_indices(graph, factors.at[i]);

        for (int k = 0; k < indices.n; k++) {
            if (indices.at[k] >= graph->problem->n_output)
                tcx_ids_add(unsummed, indices.at[k]);
        }
    }
    tcx_ids_normalise(unsummed);
    return unsummed;
}

GArray *tcx_graph_state_remaining(const TcxGraph *graph, int state)
{
    return unsummed_in(graph, tcx_graph_state_factors(graph, state));
}

static gboolean all_hold(const TcxGraph *graph, TcxList factors, int index)
{
    for (int i = 0; i < factors.n; i++) {
        if (tcx_list_find(tcx_graph_factor_indices(graph, factors.at[i]), index) < 0)
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    const TcxGraph *graph;
    int move;
} MoveRef;

/* First what the user's order names, then what could have been picked, then the rest. */
static int precedence(const MoveRef *ref, int index)
{
    const TcxGraph *graph = ref->graph;
    int named =
        tcx_graph_move(graph, ref->move)->off_order ? -1 : tcx_list_find(graph->order, index);

    if (named >= 0)
        return named;
    return graph->order.n + !all_hold(graph, tcx_graph_move_factors(graph, ref->move), index);
}

static int compare_precedence(gconstpointer a, gconstpointer b, gpointer ref)
{
    return precedence(ref, *(const int *)a) - precedence(ref, *(const int *)b);
}

GArray *tcx_graph_move_summed(const TcxGraph *graph, int move)
{
    GArray *summed = unsummed_in(graph, tcx_graph_move_factors(graph, move));
    TcxList kept = tcx_graph_factor_indices(graph, tcx_graph_product(graph, move)->result);

    for (guint i = summed->len; i-- > 0;) {
        if (tcx_list_find(kept, g_array_index(summed, int, i)) >= 0)
            g_array_remove_index(summed, i);
    }
    g_array_sort_with_data(summed, compare_precedence, &(MoveRef){graph, move});
    return summed;
}
