#include "engine/search/graph/partial.h"

#include "engine/search/graph/builder.h"

/* Of the factors that hold one index, only so many are paired with each other. */
#define MOST_PAIRED 6

typedef struct {
    int product;
    gboolean near; /* it takes a factor that the first move from the state takes or makes */
    TcxCost cost;
} Offer;

static void add_start(TcxGraphBuilder *builder, const TcxPlan *plan, int first_step)
{
    TcxGraph *graph = builder->graph;
    const int n_inputs = plan->problem->n_inputs;
    g_autofree int *consumers = tcx_plan_consumers(plan);

    graph->first_step = first_step;
    for (int input = 0; input < n_inputs; input++)
        tcx_graph_builder_add_input(builder, input);
    for (int k = 0; k < first_step; k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        g_autoptr(GArray) inputs =
            consumers[k] >= first_step ? tcx_plan_list_inputs(plan, n_inputs + k) : NULL;

        for (int i = 0; i < step->operands.n; i++)
            g_array_index(graph->operands, int, step->operands.at[i]) = -1;
        tcx_ids_add(graph->operands, inputs ? tcx_graph_builder_add_factor(
                                                  builder, tcx_ids_list(inputs), step->result)
                                            : -1);
        graph->before = tcx_cost_join(graph->before, step->cost);
    }
    tcx_graph_builder_add_start(builder);
}

/* The first move from the state that was entered with this product, or with -1 any. Else NULL. */
static const TcxMove *find_move(const TcxGraphBuilder *builder, int product)
{
    for (guint i = 0; i < builder->graph->moves->len; i++) {
        const TcxMove *move = tcx_graph_move(builder->graph, (int)i);

        if (move->from == builder->state && (product < 0 || move->product == product))
            return move;
    }
    return NULL;
}

/* Returns where it leads. */
static int add_move(TcxGraphBuilder *builder, int product)
{
    const TcxMove move = {builder->state, tcx_graph_builder_state_after(builder, product), product,
                          FALSE};

    if (!find_move(builder, product))
        g_array_append_val(builder->graph->moves, move);
    return move.to;
}

/* Adds to `left` the states that it leaves. */
static void add_path(TcxGraphBuilder *builder, const TcxPlan *plan, int n_steps, GArray *left)
{
    const int first = builder->graph->first_step;
    g_autoptr(GArray) factors = g_array_copy(builder->graph->operands);
    int state = TCX_START;

    for (int k = first; k < MIN(first + n_steps, tcx_plan_n_steps(plan)); k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const int pick = step->summed.n > 0 ? step->summed.at[0] : TCX_ANY_INDEX;

        tcx_ids_add(left, state);
        tcx_graph_builder_enter(builder, state);
        state = add_move(builder, tcx_graph_builder_follow(builder, step->operands, pick, factors));
    }
}

static void add_pairs(TcxGraphBuilder *builder, TcxList factors, GArray *products)
{
    for (int a = MAX(factors.n - MOST_PAIRED, 0); a < factors.n; a++) {
        for (int b = a + (factors.n > 1); b < factors.n; b++) {
            const int both[] = {factors.at[a], factors.at[b]};

            tcx_ids_add(products, tcx_graph_builder_product(builder, (TcxList){both, 1 + (a != b)},
                                                            TCX_ANY_INDEX));
        }
    }
}

/* Of pair moves these are the ones along a summed index: outer products are legion. */
static GArray *list_products(TcxGraphBuilder *builder)
{
    const TcxMoves rule = builder->graph->rule;
    const TcxList unsummed = tcx_ids_list(builder->unsummed);
    GArray *products = tcx_ids_new();

    for (int i = 0; i < MAX(unsummed.n, 1); i++) {
        const int index = unsummed.n > 0 ? unsummed.at[i] : TCX_ANY_INDEX;
        const TcxList taken =
            tcx_ids_list(unsummed.n > 0 ? builder->holders[index] : builder->factors);

        if (rule == TCX_MOVES_PAIR)
            add_pairs(builder, taken, products);
        else
            tcx_ids_add(products,
                        tcx_graph_builder_product(
                            builder, taken, rule == TCX_MOVES_SINGLE ? index : TCX_ANY_INDEX));
    }
    tcx_ids_normalise(products);
    return products;
}

/* Without a move to go by, the newest factor is where the action is. */
static Offer weigh(const TcxGraphBuilder *builder, int product, const TcxMove *own)
{
    const TcxGraph *graph = builder->graph;
    const TcxProduct *made = &g_array_index(graph->products, TcxProduct, product);
    const TcxList taken = tcx_graph_product_factors(graph, product);
    const TcxList factors = tcx_ids_list(builder->factors);
    const TcxList near = own ? tcx_graph_product_factors(graph, own->product)
                             : (TcxList){factors.at + factors.n - 1, 1};
    Offer offer = {product, FALSE,
                   tcx_cost_of_step(tcx_graph_factor_size(graph, made->result), made->madds,
                                    tcx_count(0), FALSE)};

    for (int i = 0; i < near.n; i++)
        offer.near |= tcx_list_find(taken, near.at[i]) >= 0;
    return offer;
}

static int compare_offers(gconstpointer a, gconstpointer b, gpointer objective)
{
    const Offer *one = a;
    const Offer *other = b;

    return one->near != other->near
               ? other->near - one->near
               : tcx_cost_compare(&one->cost, &other->cost, *(TcxObjective *)objective);
}

/* Returns whether there are yet more. */
static gboolean add_neighbours(TcxGraphBuilder *builder, int state, int most,
                               TcxObjective objective)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));

    tcx_graph_builder_enter(builder, state);

    g_autoptr(GArray) products = list_products(builder);

    for (guint i = 0; i < products->len; i++) {
        const int product = g_array_index(products, int, i);
        const Offer offer = weigh(builder, product, find_move(builder, -1));

        if (!find_move(builder, product))
            g_array_append_val(offers, offer);
    }
    g_array_sort_with_data(offers, compare_offers, &objective);
    for (int i = 0; i < MIN(most, (int)offers->len); i++)
        add_move(builder, g_array_index(offers, Offer, i).product);
    return (int)offers->len > most;
}

static int compare_sources(gconstpointer a, gconstpointer b)
{
    return ((const TcxMove *)a)->from - ((const TcxMove *)b)->from;
}

static void finish(TcxGraphBuilder *builder, TcxList exhausted)
{
    TcxGraph *graph = builder->graph;
    int move = 0;

    g_array_sort(graph->moves, compare_sources);
    for (int id = 0; id < (int)graph->states->len; id++) {
        TcxState *state = &g_array_index(graph->states, TcxState, id);

        tcx_graph_builder_enter(builder, id);
        state->has_more = id != graph->goal && tcx_list_find(exhausted, id) < 0;
        state->first_move = move;
        while (move < (int)graph->moves->len && tcx_graph_move(graph, move)->from == id)
            move++;
        state->n_moves = move - state->first_move;
    }
    tcx_graph_builder_sort(builder);
}

TcxGraph *tcx_graph_build_partial(const TcxPartialOptions *options)
{
    const TcxPlan *plan = options->plan;
    TcxGraph *graph = tcx_graph_new(plan->problem, plan->moves, (TcxList){NULL, 0});
    g_autoptr(GArray) opened = tcx_ids_new();
    g_autoptr(GArray) of_other = tcx_ids_new();
    g_autoptr(GArray) exhausted = tcx_ids_new();
    g_auto(TcxGraphBuilder) builder;

    tcx_graph_builder_init(&builder, graph);
    graph->partial = TRUE;
    add_start(&builder, plan, options->first_step);
    add_path(&builder, plan, options->n_steps, opened);
    if (options->other && options->other->moves == plan->moves &&
        tcx_plan_count_shared_steps(plan, options->other) >= options->first_step)
        add_path(&builder, options->other, options->n_steps, of_other);

    g_array_append_vals(opened, options->opened.at, options->opened.n);
    for (guint i = 0; i < opened->len; i++) {
        const int state = g_array_index(opened, int, i);

        if (state < (int)graph->states->len && state != graph->goal &&
            !add_neighbours(&builder, state, options->n_neighbours, plan->objective))
            tcx_ids_add(exhausted, state);
    }
    finish(&builder, tcx_ids_list(exhausted));
    return graph;
}
