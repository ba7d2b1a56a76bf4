/* Calibrations, and the time that the commands predict and search for. */
#include "config.h"
#include "tests/support/command.h"

#define PROBLEM "ijk,jr,kr->ir --sizes i=40,j=50,k=60,r=8 --backend simd"

static void use_cache(const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, NULL);

    g_setenv("XDG_CACHE_HOME", path, TRUE);
}

static gboolean is_calibrated(void)
{
    g_autoptr(JsonObject) plan = command_json("plan " PROBLEM " --json");

    g_assert_cmpfloat(json_object_get_double_member(plan, "predicted_seconds"), >, 0);
    return json_object_get_boolean_member(plan, "calibrated");
}

static void test_search_calibrates_once(void)
{
    use_cache("cache");
    g_assert_false(is_calibrated());

    g_autofree char *rough = command_output("run " PROBLEM);
    g_autoptr(JsonObject) first = command_json("plan " PROBLEM " --objective time --json");
    g_autoptr(JsonObject) second = command_json("plan " PROBLEM " --objective time --json");
    const double seconds =
        json_object_get_double_member(json_object_get_object_member(first, "cost"), "time");

    assert_contains(rough, "Forecast roughly");
    assert_json(first, "$.objective", "['time']");
    assert_json(first, "$.exact", "[false]");
    g_assert_cmpfloat(json_object_get_double_member(second, "predicted_seconds"), ==, seconds);

    g_autoptr(GDir) folder = g_dir_open("cache/tcexplorer/calibrations", 0, NULL);
    g_autofree char *path =
        g_build_filename("cache/tcexplorer/calibrations", g_dir_read_name(folder), NULL);

    g_assert_true(is_calibrated());
    files_write(path, "[calibration]\nnumbers=1;nan;1;1;1;1;1\n");
    g_assert_false(is_calibrated());
}

static void test_calibrate(void)
{
    use_cache("cache");

    g_autofree char *text = command_output("calibrate --backend simd");

    assert_contains(text, "GFLOP/s");
    g_assert_true(is_calibrated());
    command_fails("calibrate --ranks 2", 2, "--ranks needs --backend mpi");

    g_autoptr(JsonObject) crowd =
        command_json("plan i,i-> --sizes i=9 --objective time --threads 1000 --json");

    assert_json(crowd, "$.calibrated", "[false]");
    files_write("file", "");
    use_cache("file");
    command_fails("calibrate --backend simd", 2, "cannot save");
    g_free(command_output("plan " PROBLEM " --objective time"));
}

static void test_race_and_roofline(void)
{
    use_cache("cache");

    g_autoptr(JsonObject) race =
        command_json("compare " PROBLEM " --objective time --orders 2 --repeat 2 --json -o c.json");

    assert_json(race, "$.race.objective", "['time']");
    g_free(command_output("compare ij,jk->ik --sizes i=20,j=30,k=40 --backends simd --repeat 2 "
                          "-o p.json"));

    g_autofree char *saved = files_read("p.json");
    g_autoptr(JsonNode) root = files_parse_json(saved);
    g_autofree char *report = command_output("compare c.json");

    assert_contains(report, "Predicted");
    assert_json(json_node_get_object(root), "$.runs[0].steps[0].madds", "[24000]");
    assert_json(json_node_get_object(root), "$.runs[0].steps[0].bytes", "[20800.0]");
    if (!TCX_HAVE_FIGURES)
        return;
    g_free(command_output("compare p.json --chart roofline -o r.svg"));

    g_autofree char *svg = files_read("r.svg");

    assert_contains(svg, "of the roof at 2.31 operations for each byte");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    files_add_test("/time/a-search-calibrates-once", test_search_calibrates_once);
    files_add_test("/time/calibrate-keeps-its-rates-or-says-why-not", test_calibrate);
    files_add_test("/time/a-race-and-a-roofline", test_race_and_roofline);
    return g_test_run();
}
