/* The fuzzer's seeds, and each input with which it has found a fault. */
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

static void test_kept_inputs(gconstpointer data)
{
    const FuzzTarget *target = data;
    g_autofree char *all = files_source_path("tests/data/fuzz");
    g_autofree char *folder = g_build_filename(all, target->name, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    int tried = 0;

    for (const char *name; (name = g_dir_read_name(dir)); tried++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        gsize size = 0;

        g_test_message("%s", name);
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        target->try_bytes(bytes, size);
    }
    g_assert_cmpint(tried, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        g_autofree char *name = g_strdup_printf("/fuzz/%s-reads-or-refuses", target->name);

        g_test_add_data_func(name, target, test_kept_inputs);
    }
    return g_test_run();
}
