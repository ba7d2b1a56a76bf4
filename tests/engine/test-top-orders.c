/* The orders of a race, against every contraction tree written out by brute force. */
#include "engine/planner/planner.h"
#include "engine/search/follow-prefix.h"
#include "engine/search/graph/steps-text.h"
#include "tests/support/problems.h"
#include "tests/support/recount.h"

#define MOST_FACTORS 8
#define MTTKRP "M(j,r) = X(i,j,k) A(i,r) C(k,r)\ni=150, j=140, k=130, r=16\n"

typedef struct {
    guint indices; /* a bit for each */
    const char *tree;
} Factor;

typedef struct {
    int n;
    Factor factors[MOST_FACTORS];
    double madds;
} State;

typedef struct {
    const TcxProblem *problem;
    TcxMoves rule;
    GStringChunk *texts;
    GHashTable *madds; /* by tree */
} Forest;

static int by_text(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void grow(const Forest *forest, const State *state);

/* `taken` has a bit for each factor, and `summable` for each index. */
static void move(const Forest *forest, const State *state, guint taken, guint summable)
{
    const guint output = (1U << forest->problem->n_output) - 1;
    const char *parts[MOST_FACTORS + 1] = {NULL};
    State next = {0};
    guint touched = 0;
    guint held = output;
    double madds = 1;

    for (int i = 0; i < state->n; i++) {
        if (taken >> i & 1) {
            parts[i - next.n] = state->factors[i].tree;
            touched |= state->factors[i].indices;
        } else {
            held |= state->factors[i].indices;
            next.factors[next.n++] = state->factors[i];
        }
    }
    for (int index = 0; index < forest->problem->n_indices; index++)
        madds *= touched >> index & 1 ? (double)forest->problem->indices[index].size : 1;
    qsort(parts, state->n - next.n, sizeof *parts, by_text);

    const guint left = touched & (held | ~summable);
    g_autofree char *joined = g_strjoinv(" ", (char **)parts);
    g_autofree char *tree = g_strdup_printf("(%s:%x)", joined, left);

    next.factors[next.n++] = (Factor){left, g_string_chunk_insert_const(forest->texts, tree)};
    next.madds = state->madds + madds;
    if (next.n == 1 && !(left & ~output))
        g_hash_table_insert(forest->madds, g_strdup(tree), g_memdup2(&next.madds, sizeof(double)));
    else
        grow(forest, &next);
}

static void grow(const Forest *forest, const State *state)
{
    const gboolean pairs = forest->rule == TCX_MOVES_PAIR;
    gboolean sums = FALSE;

    for (int index = forest->problem->n_output; index < forest->problem->n_indices; index++) {
        guint holders = 0;

        for (int i = 0; i < state->n; i++)
            holders |= (state->factors[i].indices >> index & 1) << i;
        sums |= holders != 0;
        if (holders && (!pairs || !(holders & (holders - 1))))
            move(forest, state, holders, forest->rule == TCX_MOVES_SINGLE ? 1U << index : ~0U);
    }
    for (int i = 0; pairs && i < state->n; i++) {
        for (int k = 0; k < i; k++)
            move(forest, state, 1U << i | 1U << k, ~0U);
    }
    if (!sums && (!pairs || state->n == 1))
        move(forest, state, (1U << state->n) - 1, ~0U);
}

/* The multiply-adds of every tree, rising. */
static GArray *count_all_trees(const TcxProblem *problem)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GHashTable) madds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(double));
    State start = {.n = problem->n_inputs};

    for (int input = 0; input < problem->n_inputs; input++) {
        start.factors[input].tree = g_string_chunk_insert(texts, (char[]){(char)('A' + input), 0});
        for (int i = 0; i < problem->inputs[input].n_indices; i++)
            start.factors[input].indices |= 1U << problem->inputs[input].indices[i];
    }
    for (int rule = 0; rule < TCX_N_MOVES; rule++) {
        if (problem->settings.moves == TCX_UNSET ? rule != TCX_MOVES_SINGLE
                                                 : rule == problem->settings.moves)
            grow(&(Forest){problem, rule, texts, madds}, &start);
    }

    g_autoptr(GList) values = g_hash_table_get_values(madds);

    for (GList *each = values; each; each = each->next)
        g_array_append_vals(counts, each->data, 1);
    g_array_sort(counts, by_value);
    return counts;
}

static TcxTopOrders *list_top_orders(TcxProblem *problem, int most)
{
    const TcxConfig config = tcx_config_default(TCX_BACKEND_CPU);
    const TcxPlanOptions search = {.purpose = TCX_PURPOSE_RUN,
                                   .prefix = tcx_prefix_of(problem, (TcxList){0}),
                                   .n_trees = most,
                                   .work = 4};
    g_autoptr(GError) error = NULL;
    TcxPlanResult *result = problems_plan(problem, search, &config, TCX_ANY_MEMORY, &error);

    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)tcx_plan_result_unref, result);
    return result->top_orders;
}

static char *steps_of(const TcxTopOrders *top_orders, guint place)
{
    const TcxPlan *plan = tcx_top_order(top_orders, place)->plan;

    return tcx_prefix_write_plan(plan, tcx_plan_n_steps(plan));
}

static void check_against_brute_force(TcxProblem *problem, int most)
{
    g_autoptr(GArray) expected = count_all_trees(problem);
    const TcxTopOrders *top_orders = list_top_orders(problem, most);

    g_assert_true(top_orders->exact);
    g_assert_cmpuint(top_orders->orders->len, ==, MIN(expected->len, (guint)most));
    for (guint place = 0; place < top_orders->orders->len; place++) {
        const TcxRankedOrder *ranked_order = tcx_top_order(top_orders, place);

        recount_plan(ranked_order->plan);
        g_assert_cmpint(ranked_order->rank, ==, place + 1);
        g_assert_cmpfloat(ranked_order->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==,
                          g_array_index(expected, double, place));
    }
}

static void test_best_trees(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(31);

    for (int round = 0; round < 240; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 4, 4);

        problem->settings.moves = round % (TCX_N_MOVES + 1) - 1;
        check_against_brute_force(problem, g_rand_int_range(rand, 1, 65));
    }
}

/* The first has more tensors than a graph of pairs is built for. Each tree of the second has dozens
 * of sequences. */
static void test_larger_problems(void)
{
    g_autoptr(TcxProblem) chain =
        problems_from_einsum("ab,bc,cd,de,ef,fg,gh->ah", "a=4,b=4,c=4,d=4,e=4,f=4,g=4,h=4");
    g_autoptr(TcxProblem) apart = problems_from_einsum("a,b,c,d->", "a=2,b=3,c=4,d=5");

    check_against_brute_force(chain, 64);
    check_against_brute_force(apart, 64);
}

static void test_given_steps(void)
{
    g_autoptr(TcxProblem) whole = problems_parse(MTTKRP "@steps (0 2) (1 3)");
    g_autoptr(TcxProblem) has_prefix = problems_parse(
        "X(i,j,k) = A(i,p) B(j,q) C(k,r) G(p,q,r)\ni=5,j=6,k=7,p=8,q=9,r=10\n@steps (1 3)");
    const TcxTopOrders *beside = list_top_orders(whole, 2);
    const TcxTopOrders *among = list_top_orders(whole, 5);
    const TcxTopOrders *after = list_top_orders(has_prefix, 9);
    g_autofree char *own = steps_of(beside, 2);

    g_assert_cmpuint(beside->orders->len, ==, 3);
    g_assert_cmpint(tcx_top_order(beside, 2)->rank, ==, 0);
    g_assert_cmpstr(own, ==, "(0 2) (1 3)");
    g_assert_cmpuint(among->orders->len, ==, 3);
    for (guint place = 0; place < 3; place++)
        g_assert_cmpint(tcx_top_order(among, place)->own, ==, place == 2);

    /* Three factors are left, and any two may go first. */
    g_assert_cmpuint(after->orders->len, ==, 3);
    for (guint place = 0; place < 3; place++) {
        g_autofree char *steps = steps_of(after, place);

        g_assert_true(g_str_has_prefix(steps, "(1 3) "));
    }
}

/* Two orders of the chain make 8 kB on the way, and the third 8 MB. Beside its 2.16 MB of inputs,
 * every order of the triangle makes 720 kB. */
static void test_memory_limit(void)
{
    g_autoptr(TcxProblem) chain = problems_from_einsum("ij,jk,kl->il", "i=10,j=100,k=100,l=10");
    g_autoptr(TcxProblem) triangle = problems_from_einsum("ij,jk,ik->", "i=300,j=300,k=300");

    chain->settings.memory_limit = 400000;
    triangle->settings.memory_limit = 2500000;

    const TcxTopOrders *whole = list_top_orders(chain, 3);
    const TcxTopOrders *sliced = list_top_orders(triangle, 3);

    g_assert_cmpuint(whole->orders->len, ==, 2);
    g_assert_true(whole->limited);
    g_assert_cmpuint(sliced->orders->len, ==, 1);
    g_assert_cmpint(tcx_plan_n_sliced(tcx_top_order(sliced, 0)->plan), >, 0);
}

static void test_past_exact_reach(void)
{
    g_autofree char *text = problems_lattice_text(8, 8, 0);
    g_autoptr(TcxProblem) problem = problems_parse(text);
    const TcxTopOrders *top_orders = list_top_orders(problem, 4);

    g_assert_false(top_orders->exact);
    g_assert_cmpuint(top_orders->orders->len, ==, 4);
    for (guint place = 1; place < 4; place++)
        g_assert_cmpint(tcx_cost_compare(&tcx_top_order(top_orders, place - 1)->plan->cost,
                                         &tcx_top_order(top_orders, place)->plan->cost,
                                         TCX_OBJECTIVE_MADDS),
                        <=, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/top-orders/holds-the-best-trees-once-each", test_best_trees);
    g_test_add_func("/top-orders/keeps-ties-and-drops-sequences", test_larger_problems);
    g_test_add_func("/top-orders/whole-order-joins-and-a-start-binds", test_given_steps);
    g_test_add_func("/top-orders/holds-only-what-fits", test_memory_limit);
    g_test_add_func("/top-orders/large-network-gets-the-best-found", test_past_exact_reach);
    return g_test_run();
}
