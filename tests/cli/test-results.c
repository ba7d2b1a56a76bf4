/* What `run` computes and holds, judged by numpy and by worked cases. */
#include "engine/problem/npy.h"
#include "tests/support/command.h"

#include <glib/gstdio.h>
#include <math.h>

static void run(const char *arguments)
{
    g_free(command_output(arguments));
}

static void test_large_tucker3(void)
{
    g_autofree char *example = files_source_path("data/examples/tucker3-large.tcn");
    g_autofree char *quoted = g_shell_quote(example);

    files_numpy("write", "A:300x80", "B:400x120", "C:350x100", "G:80x120x100", NULL);
    for (int threaded = 0; threaded < 2; threaded++) {
        g_autofree char *line =
            g_strdup_printf("run %s A.npy B.npy C.npy G.npy --backend %s -o X.npy", quoted,
                            threaded ? "openmp" : "simd");
        g_autoptr(JsonObject) report = command_json(line);
        JsonObject *bytes =
            json_object_get_object_member(json_object_get_object_member(report, "plan"), "bytes");
        const gint64 predicted = json_object_get_int_member(bytes, "total");
        const gint64 measured = json_object_get_int_member(report, "measured_bytes");

        files_numpy("check", "X.npy", "f8", "ip,jq,kr,pqr->ijk", "A.npy", "B.npy", "C.npy", "G.npy",
                    NULL);
        /* The slack is for the kernel's own rounding of its counts. A copy of any large tensor
         * would be tens of megabytes. */
        g_assert_cmpint(measured, <=, predicted + (4 << 20));
        g_assert_cmpint(measured, >=, predicted - (8 << 20));
    }
}

static void test_files_as_numpy_writes_them(void)
{
    files_numpy("write", "f:5x7x3:f4:F", "h:7x4:f2", "i:3x4:>i4:F", "b:4:?", "s:", "u:1x7:u1",
                "e:0x5", NULL);

    run("run abc,bd->dca f.npy h.npy -o x.npy");
    files_numpy("check", "x.npy", "f4", "abc,bd->dca", "f.npy", "h.npy", NULL);
    run("run abc,cd,d,->ab f.npy i.npy b.npy s.npy -o x.npy");
    files_numpy("check", "x.npy", "f8", "abc,cd,d,->ab", "f.npy", "i.npy", "b.npy", "s.npy", NULL);
    run("run ...c,...-> f.npy u.npy -o x.npy");
    files_numpy("check", "x.npy", "f8", "...c,...->", "f.npy", "u.npy", NULL);
    run("run ...c,... f.npy u.npy --dtype f32 -o x.npy");
    files_numpy("check", "x.npy", "f4", "...c,...", "f.npy", "u.npy", NULL);
    run("run za,abc->cz e.npy f.npy -o x.npy");
    files_numpy("check", "x.npy", "f8", "za,abc->cz", "e.npy", "f.npy", NULL);

    files_numpy("write", "c:3x7:c8:F", "z:4x3:>c16", NULL);
    run("run abc,cb->ab f.npy c.npy -o x.npy");
    files_numpy("check", "x.npy", "c8", "abc,cb->ab", "f.npy", "c.npy", NULL);
    run("run cb,cd->bd c.npy i.npy -o x.npy");
    files_numpy("check", "x.npy", "c16", "cb,cd->bd", "c.npy", "i.npy", NULL);
    run("run dc,cb->bd z.npy c.npy --dtype c64 -o x.npy");
    files_numpy("check", "x.npy", "c8", "dc,cb->bd", "z.npy", "c.npy", NULL);

    command_fails("run ab z.npy --dtype f64", 2, "A holds complex numbers, which f64 cannot");
    command_fails("run ab,bd f.npy h.npy", 2, "f.npy) has 2 indices, but its shape (5×7×3)");
    command_fails("run 'X(a) = A(a,b) B(b,c)' h.npy u.npy", 2,
                  "but 1 in operand 1 (B, from u.npy)");
}

static gint64 total_bytes(const char *arguments)
{
    g_autoptr(JsonObject) plan = command_json(arguments);

    return json_object_get_int_member(json_object_get_object_member(plan, "bytes"), "total");
}

static void test_algorithms_and_strategies(void)
{
    static const char *const ways[] = {
        "--strategy full",
        "--strategy direct",
        "--strategy direct --backend cpu",
        "--algorithm strassen --cutoff 4",
        "--algorithm strassen --cutoff 8 --backend simd",
        "--schedule dynamic --threads 3",
    };

    files_numpy("write", "a:21x19:c16", "b:19x23", "c:23x17:f4:F", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *line =
            g_strconcat("run 'ij,jk,kl->li' a.npy b.npy c.npy -o x.npy ", ways[i], NULL);
        g_autofree char *text = command_output(line);

        g_assert_true(!strstr(ways[i], "strassen") == !strstr(text, " strassen "));
        files_numpy("check", "x.npy", "c16", "ij,jk,kl->li", "a.npy", "b.npy", "c.npy", NULL);
    }
}

#define CHAIN "ij,jk,kl->il --sizes i=200,j=200,k=200,l=200"

static void test_bytes_and_refusals(void)
{
    const gint64 matrix = (gint64)200 * 200 * 8;
    const gint64 full = total_bytes("plan " CHAIN " --strategy full");
    const gint64 direct = total_bytes("plan " CHAIN " --strategy direct");
    g_autofree char *small = command_output("run " CHAIN " --algorithm strassen");

    g_assert_cmpfloat_with_epsilon(full, (double)matrix * (200 * 200 + 4), 4e6);
    g_assert_cmpfloat_with_epsilon(direct, 4.0 * matrix,
                                   0.5 * matrix + 25e3 * g_get_num_processors());
    g_assert_cmpint(total_bytes("plan ij,jk --sizes i=4096,j=4096,k=4096 --algorithm strassen"), >,
                    total_bytes("plan ij,jk --sizes i=4096,j=4096,k=4096") +
                        (gint64)2048 * 2048 * 8);
    assert_contains(small, "No step is a matrix product as large as Strassen's cut-off");

    command_fails("run " CHAIN " --algorithm strassen --backend mpi", 2, "not on mpi");
    command_fails("run " CHAIN " --algorithm strassen --backend gpu", 2, "not on gpu");
    command_fails("run " CHAIN " --algorithm strassen --strategy direct", 2, "cannot use strassen");
    command_fails("run " CHAIN " --strategy full --order j", 2, "follows no --order");
    command_fails("run " CHAIN " --ranks 2", 2, "--ranks needs --backend mpi");
    command_fails("run ij,jk,kl->il --sizes i=5000,j=5000,k=5000,l=5000 --strategy full", 3,
                  "the full strategy needs 5.0");
}

static void test_paths_and_random_tensors(void)
{
    g_assert_no_errno(g_mkdir("my data", 0700));
    files_numpy("write", "my data/a:3x4", NULL);
    files_write("my data/p.tcn", "X(i) = A(i,j) v(j)\nA = \"a.npy\"\n@random v\n");

    g_autofree char *text = command_output("run 'my data/p.tcn' -o one.npy");

    assert_contains(text, "v has no data file and gets random values");
    run("run 'my data/p.tcn' --backend cpu -o two.npy");
    run("run 'my data/p.tcn' --seed 1 -o other.npy");
    files_numpy("check", "one.npy", "f8", "i->i", "two.npy", NULL);

    g_autoptr(GMappedFile) one = g_mapped_file_new("one.npy", FALSE, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new("other.npy", FALSE, NULL);

    g_assert_cmpint(memcmp(g_mapped_file_get_contents(one), g_mapped_file_get_contents(other),
                           g_mapped_file_get_length(one)),
                    !=, 0);
}

static void write_operand(GString *line, guint operand, JsonArray *sizes)
{
    const guint rank = json_array_get_length(sizes);
    g_autofree gint64 *shape = g_new(gint64, rank + 1);
    g_autofree char *name = g_strdup_printf("%u.npy", operand);
    gint64 count = 1;

    for (guint axis = 0; axis < rank; axis++)
        count *= shape[axis] = json_array_get_int_element(sizes, axis);

    g_autofree double *values = g_new(double, count + 1);

    for (gint64 i = 0; i < count; i++)
        values[i] = (double)((3 * i + 5 * (gint64)operand + 1) % 7 - 2);
    files_write_npy(name, TCX_F64, (int)rank, shape, values);
    g_string_append_printf(line, " %s", name);
}

static void check_values(JsonObject *expected)
{
    JsonArray *shape = json_object_get_array_member(expected, "shape");
    JsonArray *values = json_object_get_array_member(expected, "values");
    g_auto(TcxNpyHeader) header = {0};

    g_assert_true(tcx_npy_read_header("x.npy", &header, NULL));
    g_assert_cmpuint(header.shape->len, ==, json_array_get_length(shape));
    for (guint axis = 0; axis < header.shape->len; axis++)
        g_assert_cmpint(g_array_index(header.shape, gint64, axis), ==,
                        json_array_get_int_element(shape, axis));

    g_autofree double *got = g_new(double, header.count + 1);

    files_read_npy("x.npy", TCX_F64, got);
    for (guint i = 0; i < header.count; i++) {
        const double want = json_array_get_double_element(values, i);

        g_assert_cmpfloat_with_epsilon(got[i], want, 1e-12 * fmax(fabs(want), 1));
    }
}

/* A long chain has too many orders to search, so it is summed from the left. */
static void append_chain_order(GString *line, const char *einsum)
{
    g_auto(GStrv) terms = g_strsplit(einsum, ",", -1);

    for (guint i = 1; terms[i]; i++) {
        g_string_append(line, i == 1 ? " --order " : ",");
        g_string_append_unichar(line, g_utf8_get_char(terms[i]));
    }
}

static void test_einsum_cases(void)
{
    g_autoptr(JsonNode) root = files_read_cases("einsum.json");
    JsonArray *cases = json_node_get_array(root);

    for (guint i = 0; i < json_array_get_length(cases); i++) {
        JsonObject *one = json_array_get_object_element(cases, i);
        JsonArray *shapes = json_object_get_array_member(one, "shapes");
        const char *einsum = json_object_get_string_member(one, "einsum");
        g_autoptr(GString) line = g_string_new(NULL);

        g_string_printf(line, "run -o x.npy '%s'", einsum);
        for (guint operand = 0; operand < json_array_get_length(shapes); operand++)
            write_operand(line, operand, json_array_get_array_element(shapes, operand));
        if (json_array_get_length(shapes) > 64)
            append_chain_order(line, einsum);

        if (json_object_has_member(one, "error")) {
            command_fails(line->str, 2, json_object_get_string_member(one, "error"));
        } else if (json_object_has_member(one, "values")) {
            run(line->str);
            check_values(one);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#ifndef __SANITIZE_ADDRESS__ /* whose shadow memory would be measured too */
    files_add_test("/run/large-tucker3-equals-numpy-in-the-predicted-memory", test_large_tucker3);
#else
    (void)test_large_tucker3;
#endif
    files_add_test("/run/files-as-numpy-writes-them", test_files_as_numpy_writes_them);
    files_add_test("/run/paths-are-relative-and-random-tensors-seeded",
                   test_paths_and_random_tensors);
    files_add_test("/run/algorithms-and-strategies-equal-numpy", test_algorithms_and_strategies);
    files_add_test("/run/strategies-have-their-bytes-and-clashes-are-refused",
                   test_bytes_and_refusals);
    files_add_test("/run/einsum-cases-give-their-values", test_einsum_cases);
    return g_test_run();
}
