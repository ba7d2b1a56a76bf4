/* Builds the state graph outward from the start. Each move rule is one small generator. */
#include "engine/search/freedom.h"
#include "engine/search/graph.h"

#define ANY_INDEX (-1)

/* Bounds the ints handled, and with them time and memory, where each state is very wide. */
#define MAX_EFFORT 120000000
#define EFFORT_BETWEEN_CHECKS 100000
#define INTS_PER_TURN 8

/* Any partition of the inputs is a state under pair moves, and 11 inputs have 678,570. */
#define MAX_PAIR_INPUTS 10

typedef struct {
    TcxGraph *graph;
    const TcxProblem *problem;
    const TcxGraphOptions *options;
    gint64 effort;
    gint64 next_check;
    GError *error;
    GArray *potentials; /* by state: factors plus unsummed indices, which every move lowers */
    GArray *offered_by; /* by product: the last state that had it as a move */

    /* The state being expanded. */
    int state;
    GArray *factors;
    GArray *unsummed;
    GArray **holders; /* by index: the factors that hold it */
    int due;          /* the index that the order sums next, or ANY_INDEX */
    gboolean any_move;

    GArray *key;
    GArray *touched;
    int *times_touched; /* by index */
} Builder;

static void refuse(Builder *builder, const char *reason)
{
    if (!builder->error)
        tcx_fail(&builder->error, TCX_ERROR_TOO_LARGE,
                 "the state graph of %s moves is too large to build: %s",
                 tcx_moves_names[builder->graph->rule], reason);
}

static void refuse_count(Builder *builder, int limit, const char *what)
{
    g_autofree char *number = tcx_count_format(tcx_count(limit));
    g_autofree char *reason = g_strdup_printf("it has more than %s %s", number, what);

    refuse(builder, reason);
}

static void spend(Builder *builder, gint64 effort)
{
    builder->effort += effort;
    if (builder->effort < builder->next_check || builder->error)
        return;

    builder->next_check = builder->effort + EFFORT_BETWEEN_CHECKS;
    if (builder->effort > MAX_EFFORT)
        refuse(builder, "it would take too much memory");
    else if (builder->options->effort &&
             tcx_effort_is_spent(builder->options->effort, (double)builder->effort / INTS_PER_TURN))
        refuse(builder, "the time budget ran out");
}

/* Takes the inputs, the output flag and the indices from builder->key. */
static int intern_factor(Builder *builder, TcxCount size)
{
    gboolean added = FALSE;
    int factor = tcx_interner_add(builder->graph->factor_keys, tcx_ids_list(builder->key), &added);

    if (added)
        g_array_append_val(builder->graph->factor_sizes, size);
    spend(builder, builder->key->len);
    return factor;
}

static guint32 *begin_factor_key(Builder *builder)
{
    g_array_set_size(builder->key, builder->graph->input_words + 1);
    return memset(builder->key->data, 0, builder->key->len * sizeof(int));
}

static gboolean is_output(const TcxGraph *graph, int factor)
{
    return tcx_interner_get(graph->factor_keys, factor).at[graph->input_words] != 0;
}

/* Takes the factors from builder->key. */
static int intern_state(Builder *builder)
{
    TcxGraph *graph = builder->graph;
    const TcxList factors = tcx_ids_list(builder->key);
    gboolean added = FALSE;
    const int state = tcx_interner_add(graph->state_keys, factors, &added);
    TcxState made = {0};

    spend(builder, factors.n);
    if (!added)
        return state;

    for (int i = 0; i < factors.n; i++) {
        if (factors.at[i] >= builder->problem->n_inputs)
            made.alive = tcx_count_add(made.alive, tcx_graph_factor_size(graph, factors.at[i]));
    }
    g_array_append_val(graph->states, made);
    if (is_output(graph, factors.at[0]))
        graph->goal = state;
    if (state == TCX_GRAPH_MAX_STATES)
        refuse_count(builder, TCX_GRAPH_MAX_STATES, "states");
    return state;
}

/* Multiplies `taken`, and sums `pick`, or with ANY_INDEX all that no other factor holds. */
static TcxProduct multiply(Builder *builder, TcxList taken, int pick)
{
    const TcxGraph *graph = builder->graph;
    const TcxProblem *problem = builder->problem;
    guint32 *inputs = begin_factor_key(builder);
    gboolean finished = taken.n == (int)builder->factors->len;

    g_array_set_size(builder->touched, 0);
    for (int i = 0; i < taken.n; i++) {
        const int *words = tcx_interner_get(graph->factor_keys, taken.at[i]).at;
        const TcxList indices = tcx_graph_factor_indices(graph, taken.at[i]);

        for (int word = 0; word < graph->input_words; word++)
            inputs[word] |= words[word];
        for (int k = 0; k < indices.n; k++) {
            if (builder->times_touched[indices.at[k]]++ == 0)
                tcx_ids_add(builder->touched, indices.at[k]);
        }
        spend(builder, indices.n + graph->input_words / 8);
    }
    tcx_ids_normalise(builder->touched);

    const TcxList touched = tcx_ids_list(builder->touched);

    for (int k = 0; k < touched.n; k++) {
        const int index = touched.at[k];
        const gboolean kept = index < problem->n_output;
        const gboolean closed =
            !kept && builder->times_touched[index] == (int)builder->holders[index]->len;

        if (pick == ANY_INDEX ? !closed : index != pick) {
            tcx_ids_add(builder->key, index);
            finished &= kept;
        }
        builder->times_touched[index] = 0;
    }

    const int head = graph->input_words + 1;
    const TcxList key = tcx_ids_list(builder->key);

    g_array_index(builder->key, int, graph->input_words) = finished;
    return (TcxProduct){
        intern_factor(builder, tcx_problem_size(problem, key.at + head, key.n - head)),
        tcx_problem_size(problem, touched.at, touched.n),
    };
}

/* Which indices close depends only on the inputs inside the factors taken, not on the rest of the
 * state, so a product is worked out once. */
static int intern_product(Builder *builder, TcxList taken, int pick)
{
    gboolean added = FALSE;

    g_array_set_size(builder->key, 0);
    tcx_ids_add(builder->key, pick);
    g_array_append_vals(builder->key, taken.at, taken.n);
    spend(builder, taken.n);

    int product =
        tcx_interner_add(builder->graph->product_keys, tcx_ids_list(builder->key), &added);

    if (added) {
        TcxProduct made = multiply(builder, taken, pick);

        g_array_append_val(builder->graph->products, made);
        tcx_ids_add(builder->offered_by, -1);
    }
    return product;
}

static int state_after(Builder *builder, TcxList taken, int result)
{
    const TcxList factors = tcx_ids_list(builder->factors);
    gboolean placed = FALSE;
    int next_taken = 0;
    int n = 0;

    g_array_set_size(builder->key, factors.n - taken.n + 1);
    for (int i = 0; i < factors.n; i++) {
        if (!placed && result < factors.at[i]) {
            g_array_index(builder->key, int, n++) = result;
            placed = TRUE;
        }
        if (next_taken < taken.n && taken.at[next_taken] == factors.at[i])
            next_taken++;
        else
            g_array_index(builder->key, int, n++) = factors.at[i];
    }
    if (!placed)
        g_array_index(builder->key, int, n) = result;
    return intern_state(builder);
}

/* `taken` ascends. */
static void offer(Builder *builder, TcxList taken, int pick, gboolean off_order)
{
    TcxGraph *graph = builder->graph;

    builder->any_move = TRUE;
    if (builder->error || (off_order && builder->options->prune))
        return;

    const int product = intern_product(builder, taken, pick);
    int *offered_by = &g_array_index(builder->offered_by, int, product);

    if (*offered_by == builder->state)
        return;
    *offered_by = builder->state;

    const int result = g_array_index(graph->products, TcxProduct, product).result;
    TcxMove move = {builder->state, state_after(builder, taken, result), product, off_order};

    g_array_append_val(graph->moves, move);
    if (graph->moves->len > TCX_GRAPH_MAX_MOVES)
        refuse_count(builder, TCX_GRAPH_MAX_MOVES, "moves");
}

/* The index that is due goes first: another pick of the same factors is then the same move. */
static void generate_by_index(Builder *builder)
{
    const gboolean only_pick = builder->graph->rule == TCX_MOVES_SINGLE;
    const TcxList unsummed = tcx_ids_list(builder->unsummed);
    const int due = builder->due;

    for (int i = due == ANY_INDEX ? 0 : -1; i < unsummed.n; i++) {
        const int index = i < 0 ? due : unsummed.at[i];

        offer(builder, tcx_ids_list(builder->holders[index]), only_pick ? index : ANY_INDEX,
              due != ANY_INDEX && index != due);
    }
}

static gboolean closes(const Builder *builder, TcxList taken, int index)
{
    const TcxList holders = tcx_ids_list(builder->holders[index]);

    for (int i = 0; i < holders.n; i++) {
        if (tcx_list_find(taken, holders.at[i]) < 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean closes_any(Builder *builder, TcxList taken)
{
    for (guint i = 0; i < builder->unsummed->len; i++) {
        if (closes(builder, taken, g_array_index(builder->unsummed, int, i)))
            return TRUE;
    }
    return FALSE;
}

/* A pair that sums nothing keeps to any order. */
static void generate_pairs(Builder *builder)
{
    const TcxList factors = tcx_ids_list(builder->factors);

    for (int a = 0; a < factors.n; a++) {
        for (int b = a; b < factors.n; b++) {
            const int both[] = {factors.at[a], factors.at[b]};
            const TcxList taken = {both, a == b ? 1 : 2};

            if (a != b || closes_any(builder, taken))
                offer(builder, taken, ANY_INDEX,
                      builder->due != ANY_INDEX && !closes(builder, taken, builder->due) &&
                          closes_any(builder, taken));
        }
    }
}

static void enter_state(Builder *builder, int state)
{
    const TcxGraph *graph = builder->graph;
    const TcxList factors = tcx_graph_state_factors(graph, state);

    for (guint i = 0; i < builder->unsummed->len; i++)
        g_array_set_size(builder->holders[g_array_index(builder->unsummed, int, i)], 0);
    g_array_set_size(builder->unsummed, 0);
    g_array_set_size(builder->factors, 0);
    g_array_append_vals(builder->factors, factors.at, factors.n);

    for (int i = 0; i < factors.n; i++) {
        const TcxList indices = tcx_graph_factor_indices(graph, factors.at[i]);

        for (int k = 0; k < indices.n; k++) {
            if (indices.at[k] < builder->problem->n_output)
                continue;
            if (builder->holders[indices.at[k]]->len == 0)
                tcx_ids_add(builder->unsummed, indices.at[k]);
            tcx_ids_add(builder->holders[indices.at[k]], factors.at[i]);
        }
        spend(builder, indices.n);
    }
    tcx_ids_normalise(builder->unsummed);

    builder->state = state;
    builder->any_move = FALSE;
    builder->due = ANY_INDEX;
    for (int i = 0; i < graph->order.n && builder->due == ANY_INDEX; i++) {
        if (builder->holders[graph->order.at[i]]->len > 0)
            builder->due = graph->order.at[i];
    }
}

static void expand(Builder *builder, int state)
{
    TcxGraph *graph = builder->graph;
    const int first_move = (int)graph->moves->len;

    enter_state(builder, state);
    tcx_ids_add(builder->potentials,
                state == graph->goal ? 0 : (int)(builder->factors->len + builder->unsummed->len));
    if (state != graph->goal) {
        if (graph->rule == TCX_MOVES_PAIR)
            generate_pairs(builder);
        else
            generate_by_index(builder);
        if (!builder->any_move)
            offer(builder, tcx_ids_list(builder->factors), ANY_INDEX, FALSE);
    }
    g_array_index(graph->states, TcxState, state).first_move = first_move;
    g_array_index(graph->states, TcxState, state).n_moves = (int)graph->moves->len - first_move;
}

static void add_start(Builder *builder)
{
    const TcxProblem *problem = builder->problem;

    for (int input = 0; input < problem->n_inputs && !builder->error; input++) {
        const TcxInput *held = &problem->inputs[input];

        begin_factor_key(builder)[input / TCX_WORD_BITS] = 1U << input % TCX_WORD_BITS;
        g_array_append_vals(builder->key, held->indices, held->n_indices);
        intern_factor(builder, tcx_problem_size(problem, held->indices, held->n_indices));
    }
    if (builder->error)
        return;

    g_array_set_size(builder->key, 0);
    for (int input = 0; input < problem->n_inputs; input++)
        tcx_ids_add(builder->key, input);
    intern_state(builder);
}

static int compare_potentials(gconstpointer a, gconstpointer b, gpointer potentials)
{
    return ((int *)potentials)[*(const int *)b] - ((int *)potentials)[*(const int *)a];
}

static void sort_states(Builder *builder)
{
    GArray *sorted = tcx_ids_new();

    for (guint state = 0; state < builder->graph->states->len; state++)
        tcx_ids_add(sorted, (int)state);
    g_array_sort_with_data(sorted, compare_potentials, builder->potentials->data);
    builder->graph->sorted = (gpointer)g_array_free(sorted, FALSE);
}

TcxGraph *tcx_graph_build(TcxProblem *problem, const TcxGraphOptions *options, GError **error)
{
    g_autoptr(TcxGraph) graph = tcx_graph_new(problem, options->rule, options->order);
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) potentials = tcx_ids_new();
    g_autoptr(GArray) offered_by = tcx_ids_new();
    g_autoptr(GArray) factors = tcx_ids_new();
    g_autoptr(GArray) unsummed = tcx_ids_new();
    g_autoptr(GArray) key = tcx_ids_new();
    g_autoptr(GArray) touched = tcx_ids_new();
    g_autofree int *times_touched = g_new0(int, problem->n_indices + 1);

    for (int index = 0; index < problem->n_indices; index++)
        g_ptr_array_add(holders, tcx_ids_new());

    Builder builder = {
        .graph = graph,
        .problem = problem,
        .options = options,
        .next_check = EFFORT_BETWEEN_CHECKS,
        .potentials = potentials,
        .offered_by = offered_by,
        .factors = factors,
        .unsummed = unsummed,
        .holders = (GArray **)holders->pdata,
        .key = key,
        .touched = touched,
        .times_touched = times_touched,
    };

    if ((options->rule == TCX_MOVES_PAIR && problem->n_inputs > MAX_PAIR_INPUTS) ||
        tcx_count_free_sums(problem) - (options->prune ? options->order.n : 0) >=
            (int)g_bit_storage(TCX_GRAPH_MAX_STATES))
        refuse_count(&builder, TCX_GRAPH_MAX_STATES, "states");
    add_start(&builder);
    for (guint state = 0; state < graph->states->len && !builder.error; state++)
        expand(&builder, (int)state);
    if (builder.error) {
        g_propagate_error(error, builder.error);
        return NULL;
    }
    sort_states(&builder);
    return g_steal_pointer(&graph);
}
