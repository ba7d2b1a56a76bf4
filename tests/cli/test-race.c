/* tcexplorer compare --orders. Nothing here depends on which order is the fastest. */
#include "config.h"
#include "tests/support/command.h"

#define MTTKRP "'ijk,ir,kr->jr' --sizes i=15,j=14,k=13,r=4 "
#define RACE "compare " MTTKRP "--repeat 3 "

static JsonObject *run_at(JsonObject *report, guint i)
{
    return json_array_get_object_element(json_object_get_array_member(report, "runs"), i);
}

static const char *of_order(JsonObject *run, const char *key)
{
    return json_object_get_string_member(json_object_get_object_member(run, "order"), key);
}

/* 15·14·13·4 = 10,920, and then 14·13·4, 15·14·4 or 15·13·4. */
static void test_mttkrp(void)
{
    g_autoptr(JsonObject) report = command_json(RACE "--orders 5");

    assert_json(report, "$.runs[*].plan.cost.madds", "[11648,11700,11760]");
    assert_json(report, "$.runs[*].plan.exact", "[true,false,false]");
    assert_json(report, "$.runs[*].order.rank", "[1,2,3]");
    assert_json(report, "$.runs[*].order.steps", "['(0 1) (2 3)','(1 2) (0 3)','(0 2) (1 3)']");
    assert_json(report, "$.runs[*].label", "['#1 i → k','#2 B·C → i,k','#3 k → i']");
    assert_json(report, "$.runs[*].backend", "['openmp','openmp','openmp']");
    assert_json(report, "$.race.note", "['There are only 3 orders to race, not 5.']");
    for (guint i = 0; i < 3; i++) {
        g_assert_false(json_object_get_null_member(run_at(report, i), "error"));
        g_assert_cmpfloat(json_object_get_double_member(run_at(report, i), "error"), <, 1e-13);
    }
}

static void test_each_configuration(void)
{
    g_autoptr(JsonObject) report =
        command_json(RACE "--orders 2 --backends gpu,cpu,simd:dtype=c64");
    g_autoptr(JsonObject) lean =
        command_json(RACE "--orders 3 --backend cpu --objective memory --moves index");

    assert_json(report, "$.runs[*].order.rank", "[1,2,1,2]");
    assert_json(report, "$.runs[*].plan.dtype", "['f64','f64','c64','c64']");
    assert_json(report, "$.runs[*].wrong", "[false,false,false,false]");
    assert_json(report, "$.runs[2].label", "['#1 i → k on SIMD, c64']");
    assert_json(report, "$.skipped[*].label", "['GPU']");
    assert_json(lean, "$.race.objective", "['memory']");
    assert_json(lean, "$.runs[*].plan.cost.memory", "[728,840]");
}

/* A lone index may be summed with either neighbour, so the sums alone would name two orders. */
static void test_names_and_steps(void)
{
    static const char *const texts[] = {
        "X() = A(a,i) B(i) C(i)\na=3, i=4\n",
        "X() = A(a,i) A(b,i) A(c,i)\na=3, i=4\n",
        "X(i) = A(a,b,i) B(c,i)\na=2, b=3, c=4, i=5\n@moves single\n",
    };

    for (gsize t = 0; t < G_N_ELEMENTS(texts); t++) {
        files_write("p.tcn", texts[t]);

        g_autoptr(JsonObject) report = command_json("compare p.tcn --orders 7 --repeat 1");
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

        for (guint i = 0; i < json_array_get_length(json_object_get_array_member(report, "runs"));
             i++) {
            JsonObject *run = run_at(report, i);
            g_autofree char *text = g_strconcat(texts[t], "@steps ", of_order(run, "steps"), NULL);

            files_write("q.tcn", text);

            g_autoptr(JsonObject) plan = command_json("plan q.tcn");

            g_assert_true(g_hash_table_add(names, (gpointer)of_order(run, "name")));
            g_assert_true(json_node_equal(
                json_object_get_member(plan, "cost"),
                json_object_get_member(json_object_get_object_member(run, "plan"), "cost")));
        }
        g_assert_cmpuint(g_hash_table_size(names), >, 1);
    }
}

static void test_given_order(void)
{
    g_autoptr(JsonObject) whole = command_json(RACE "--orders 1 --order k,i --moves index");
    g_autoptr(JsonObject) begun = command_json(RACE "--orders 3 --order k --moves index");

    assert_json(whole, "$.runs[*].label", "['#1 i → k','Your order k → i']");
    assert_json(whole, "$.runs[*].order.own", "[false,true]");
    assert_json(whole, "$.runs[*].order.rank", "[1,null]");
    assert_json(begun, "$.runs[*].order.name", "['k → i']");
}

static void test_saved_race(void)
{
    g_autofree char *live = command_output(RACE "--orders 3 -o r.json");
    g_autofree char *again = command_output("compare r.json");
    g_autofree char *wrote =
        command_output(TCX_HAVE_FIGURES ? "compare r.json -o r.csv --chart race -o r.svg"
                                        : "compare r.json -o r.csv");
    g_autofree char *csv = files_read("r.csv");

    g_assert_true(g_str_has_prefix(live, again));
    assert_contains(again, "11,648");
    assert_contains(again, "by prediction");
    assert_contains(again, ": @steps (");
    assert_contains(wrote, "Wrote r.csv");
    assert_contains(csv, ",2,\"B·C → i,k\",\"(1 2) (0 3)\",\"madds\",11700\n");
    if (TCX_HAVE_FIGURES) {
        g_autofree char *svg = files_read("r.svg");

        assert_contains(svg, ">#3 k → i</text>");
    }
}

static void test_bad_input(void)
{
    static const char *const cases[][2] = {
        {RACE "--orders 0", "from 1 to 64"},
        {RACE "--orders 100000", "from 1 to 64"},
        {RACE "--orders 40 --backends cpu,simd", "are 80 runs"},
        {RACE "--orders 2 --sweep r=2,4", "cannot also be a sweep"},
        {RACE "--orders 2 --strategy full", "the full strategy has no orders to race"},
        {RACE "--orders 2 --backends cpu,cpu:strategy=direct", "direct strategy has no orders"},
        {RACE "--chart race -o r.json", "needs --orders"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        command_fails(cases[i][0], 2, cases[i][1]);
    command_fails(RACE "--orders 2 --memory-limit 1kB", 3, "it needs at least");
}

int main(int argc, char **argv)
{
    /* These tests are of a machine without a GPU. */
    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    g_test_init(&argc, &argv, NULL);
    files_add_test("/race/mttkrp-has-three-orders", test_mttkrp);
    files_add_test("/race/each-configuration-runs-each-order", test_each_configuration);
    files_add_test("/race/names-differ-and-steps-give-the-order-back", test_names_and_steps);
    files_add_test("/race/given-order-joins-or-binds", test_given_order);
    files_add_test("/race/saved-race-reads-as-it-did-live", test_saved_race);
    files_add_test("/race/what-cannot-combine-is-named", test_bad_input);
    return g_test_run();
}
