/* The command line under a memory limit, and on networks saved as JSON. */
#include "config.h"
#include "engine/problem/formats/network-json.h"
#include "tests/support/command.h"
#include "tests/support/problems.h"

/* Every order makes a tensor of four indices, which is 32 MB or more. */
#define RING "abc,ade,bdf,cefg->g --sizes a=47,b=45,c=46,d=44,e=45,f=43,g=3"

static void test_example_fits_its_limit(void)
{
    g_autofree char *path = files_source_path("data/examples/tucker3-16gb.tcn");
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *held = g_strconcat("plan --pareto --orders 6 ", quoted, NULL);
    g_autofree char *freed =
        g_strconcat("plan --memory-limit none --objective madds ", quoted, NULL);
    g_autofree char *too_little = g_strconcat("run --memory-limit 1GB ", quoted, NULL);
    g_autofree char *text = command_output(held);
    g_autoptr(JsonObject) plan = command_json(held);
    g_autoptr(JsonObject) unlimited = command_json(freed);

    assert_json(plan, "$.objective", "['madds']");
    assert_json(plan, "$.exact", "[true]");
    assert_json(plan, "$.cost.madds", "[408000000000]");
    assert_json(plan, "$.unlimited.madds", "[396000000000]");
    assert_json(plan, "$.orders[*].cost.madds", "[408000000000,434400000000]");
    assert_json(plan, "$.front[*].madds", "[408000000000,396000000000]");
    assert_json(unlimited, "$.cost.madds", "[396000000000]");
    assert_contains(text, "it needs 21.7\u00a0GB. Keeping to the limit takes 3% more work.");
    assert_contains(text, "needs 15.5\u00a0GB");
    command_fails(too_little, 3, "it needs at least 14.52\u00a0GB");
}

static void test_sliced_run_keeps_to_its_limit(void)
{
    static const char *const ways[] = {
        "simd",
        "openmp --threads 3",
        "simd --algorithm strassen --cutoff 8",
#if TCX_HAVE_MPI
        "mpi --ranks 2"
#endif
    };

    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *command = g_strconcat(
            "compare " RING " --memory-limit 14MB --repeat 2 --backend ", ways[i], NULL);
        g_autoptr(JsonObject) all = command_json(command);
        JsonObject *run =
            json_array_get_object_element(json_object_get_array_member(all, "runs"), 0);
        JsonObject *plan = json_object_get_object_member(run, "plan");

        g_assert_cmpuint(json_array_get_length(json_object_get_array_member(plan, "sliced")), >, 0);
        g_assert_cmpfloat(json_object_get_double_member(run, "error"), <, 1e-12);
        g_assert_cmpint(
            json_object_get_int_member(json_object_get_object_member(plan, "bytes"), "total"), <=,
            14000000);
#ifndef __SANITIZE_ADDRESS__
        g_assert_cmpint(json_object_get_int_member(run, "measured_bytes"), <=, 14000000);
#endif
    }
}

static void test_both_formats_are_read(void)
{
    files_write("c.json", "{\"inputs\": [[\"÷\", \"b\"], \"bc\"], \"output\": [\"c\", \"÷\"],"
                          " \"size_dict\": {\"÷\": 2, \"b\": 3, \"c\": 5}}");
    files_write("o.JSON", "{\"einsum\": {\"ixs\": [[1, 12], [12, 12, 3], []], \"iy\": [3]},"
                          " \"size\": {\"1\": 2, \"12\": 3, \"3\": 5}}");

    g_autoptr(JsonObject) cotengra = command_json("plan c.json");
    g_autoptr(JsonObject) omeinsum = command_json("plan o.JSON --sizes 12=7 --objective madds");
    g_autoptr(JsonObject) compared = command_json("compare c.json --backend cpu --repeat 1");

    assert_json(cotengra, "$.steps", "[[{'operands':[0,1],'summed':['b'],'result':['c','÷']}]]");
    assert_json(cotengra, "$.cost.madds", "[30]");
    assert_json(omeinsum, "$.order", "[['1','12']]");
    assert_json(omeinsum, "$.cost.madds", "[54]");
    assert_json(compared, "$.runs[*].backend", "['cpu']");
}

static void test_labels_become_names(void)
{
    files_write("n.json", "{\"inputs\": [[1, \"i1\", \"a b\"], [\"#\", 1]], \"output\": [\"#\"],"
                          " \"size_dict\": {\"1\": 2, \"i1\": 3, \"a b\": 5, \"#\": 7}}");

    g_autofree char *text = tcx_network_json_to_tcn("n.json", NULL);
    g_autoptr(TcxProblem) problem = problems_parse(text);
    static const gint64 sizes[] = {7, 2, 3, 5};

    g_assert_cmpint(problem->n_indices, ==, 4);
    for (int index = 0; index < 4; index++)
        g_assert_cmpint(problem->indices[index].size, ==, sizes[index]);
    g_assert_cmpstr(problem->indices[2].name, ==, "i1");
}

static void test_faults_name_their_place(void)
{
    static const char *const faults[][2] = {
        {"{\"inputs\": [[\"a\"]],\n \"output\": [,]}", "bad.json, line 2, column 13"},
        {"", "cannot be read as JSON"},
        {"[1, 2]", "bad.json: a JSON problem is cotengra's"},
        {"{\"inputs\": [], \"output\": [], \"size_dict\": {}}", "\"inputs\" must list one tensor"},
        {"{\"inputs\": [[\"a\"], [1.5]], \"output\": [], \"size_dict\": {}}",
         "\"inputs\"[1][0] must be a label"},
        {"{\"einsum\": {\"ixs\": [[1]]}, \"size\": {}}", "\"iy\" must be a list of labels"},
        {"{\"inputs\": [[\"a\"]], \"output\": [], \"size_dict\": {\"a\": -2}}",
         "the size of a must be"},
        {"{\"inputs\": [[\"a\"]], \"output\": [], \"size_dict\": {\"a\": 99999999999999999999}}",
         "too big integer"},
        {"{\"inputs\": [[\"a\"]], \"output\": [], \"size_dict\": {}}",
         "bad.json: index a has no size"},
        {"{\"inputs\": [[\"a\"]], \"output\": [\"b\"], \"size_dict\": {\"a\": 2}}",
         "index b is in none"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        files_write("bad.json", faults[i][0]);
        command_fails("plan bad.json", 2, faults[i][1]);
    }
    command_fails("plan " RING " --memory-limit lots", 2, "16GB, 512MiB");
    command_fails("plan " RING " --work 1 --budget 1", 2, "not both");
    command_fails("run " RING " --strategy full --memory-limit 1GB", 3, "1.0\u00a0GB is the limit");
}

int main(int argc, char **argv)
{
    /* Filling each allocation would make its unused alignment count as held. */
    g_unsetenv("MALLOC_PERTURB_");
    g_test_init(&argc, &argv, NULL);
    files_add_test("/networks/example-fits-its-limit", test_example_fits_its_limit);
    files_add_test("/networks/sliced-run-keeps-to-its-limit", test_sliced_run_keeps_to_its_limit);
    files_add_test("/networks/both-formats-are-read", test_both_formats_are_read);
    files_add_test("/networks/labels-become-names", test_labels_become_names);
    files_add_test("/networks/faults-name-their-place", test_faults_name_their_place);
    return g_test_run();
}
