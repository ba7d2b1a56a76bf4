/* Results are in range and integers exact, through the command line and its workers. */
#include "config.h"
#include "tests/support/command.h"

#include <math.h>

static const char *const backends[] = {
    "--backend cpu",
    "--backend openmp --threads 3 --repeat 2",
#if TCX_HAVE_MPI
    "--backend mpi --ranks 3",
#endif
};

static JsonObject *run_and_check(const char *arguments, const char *options, const char *expected)
{
    g_autofree char *line = g_strjoin(" ", "run", arguments, options, "-o result.npy", NULL);
    JsonObject *report = command_json(line);
    g_autofree char *exponent = g_strdup_printf(
        "%" G_GINT64_FORMAT, json_object_get_int_member_with_default(report, "exponent", 0));

    files_numpy("equal", "result.npy", expected, exponent, NULL);
    return report;
}

/* `how` is the type that it is computed in. */
static void check_everywhere(const char *arguments, const char *expected, const char *how)
{
    for (gsize i = 0; i < G_N_ELEMENTS(backends); i++) {
        g_autoptr(JsonObject) report = run_and_check(arguments, backends[i], expected);

        g_assert_cmpstr(json_object_get_string_member(report, "computed_in"), ==, how);
    }
}

static void check_refusal(const char *arguments, const char *message)
{
    g_autofree char *line = g_strconcat("run ", arguments, " -o refused.npy", NULL);

    command_fails(line, 1, message);
    g_assert_false(g_file_test("refused.npy", G_FILE_TEST_EXISTS));
}

static void test_integers(void)
{
    files_numpy("make",
                "n = [94906267, 0]; small = np.int8([[100, -100], [7, 9]]); mask = [True, False]\n"
                "big = [2**62, 2**62 - 1]; signs = [1, -1]; least = [-2**62, -2**62]\n"
                "past = np.uint64([2**63, 1]); two = [2**32, 2**32]",
                NULL);
    check_everywhere("i,i n.npy n.npy", "9007199515875289", "i64");
    check_everywhere("ij,jk,k small.npy small.npy mask.npy", "[9300, 763]", "f64");
    check_everywhere("i,j,j big.npy big.npy signs.npy --path '[(0, 1), (0, 1)]'", "big", "i64");
    g_free(command_output("run 'i->' least.npy -o least-sum.npy"));
    files_numpy("equal", "least-sum.npy", "-2**63", NULL);
    check_refusal("'s = -x(i)' least.npy", "past the range of int64");
    check_refusal("i,i two.npy two.npy", "--dtype f64");
    check_refusal("i,i,i,i,i two.npy two.npy two.npy two.npy two.npy", "past the range of int64");
    command_fails("run i past.npy", 2, "past the range of int64; use --dtype f64");
    json_object_unref(run_and_check("i,i two.npy two.npy", "--dtype f64", "2.**65"));
}

#define CHAIN "'ab,bc,cd,de->ae' "

static void test_order_never_leaves_the_range(void)
{
    files_numpy("make",
                "H = np.full((2, 2), 1e200); L = np.full((2, 2), 1e-200)\n"
                "h = np.full((2, 2), 1e30, 'f4'); l = np.full((2, 2), 1e-30, 'f4')\n"
                "up = [1e200, 1e-200]; down = [1e-200, 1e200]; zero = np.zeros((2, 2))\n"
                "odd = [[np.nan, 1e200], [1e200, 1e200]]",
                NULL);
    check_everywhere(CHAIN "H.npy H.npy L.npy L.npy --order b,c,d", "np.full((2, 2), 8.)", "f64");
    check_everywhere(CHAIN "l.npy l.npy h.npy h.npy --order b,c,d", "np.full((2, 2), 8, 'f4')",
                     "f32");
    check_everywhere("'a,a,a,a->a' up.npy up.npy down.npy down.npy --path '[(0, 1), (0, 1)]'",
                     "[1., 1.]", "long double");
    json_object_unref(
        run_and_check(CHAIN "H.npy H.npy L.npy L.npy", "--dtype f32", "np.full((2, 2), 8, 'f4')"));
    json_object_unref(run_and_check(CHAIN "H.npy H.npy H.npy zero.npy", "--order b,c,d", "zero"));
    json_object_unref(run_and_check(CHAIN "odd.npy H.npy L.npy L.npy", "--order b,c,d",
                                    "[[np.nan] * 2, [8, 8]]"));
}

static void test_result_out_of_range(void)
{
    files_numpy("make", "H = [1e200, 3e200]; L = [1e-200]; h = np.float32([1e30])", NULL);
    check_refusal("i,i H.npy H.npy", "about 1.0e+401, and f64 holds nothing above 1.8e+308");
    check_refusal("i,i L.npy L.npy", "about 1.0e-400");
    check_refusal("i,i h.npy h.npy", "--dtype f64, or --split-exponent");
    check_refusal("'X(i) = 1e200 H(i)' H.npy", "about 3.0e+400");
    check_everywhere("i,j H.npy H.npy --split-exponent", "np.outer(np.longdouble(H), H)", "f64");
}

static void test_random_values_keep_the_size_of_data(void)
{
    files_numpy("make", "H = np.full((2, 2), 1e200)", NULL);
    check_refusal("ab,bc,cd H.npy H.npy --random C --sizes d=2 --json", "out of range");
    check_refusal("'X(i) = 1e-60 A(i)' --sizes i=2 --dtype f32", "out of range");
}

static void test_zeros_and_infinities(void)
{
    files_numpy("make",
                "p = [1e200, 1e200]; m = [1e200, -1e200]; a = [1e-200, 1]; c = [np.inf, 1]\n"
                "s = np.float32([1e-30, 1e-30]); t = np.float32([1e-30, -1e-30])",
                NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(backends); i++) {
        json_object_unref(run_and_check("i,i p.npy m.npy", backends[i], "0."));
        json_object_unref(run_and_check("i,i s.npy t.npy", backends[i], "np.float32(0)"));
        json_object_unref(run_and_check("i,i,j p.npy m.npy p.npy", backends[i], "[0., 0.]"));
        json_object_unref(run_and_check("'i,i,i->i' a.npy a.npy c.npy --path '[(0, 1), (0, 1)]'",
                                        backends[i], "c"));
    }
}

static gint64 member_at(JsonObject *report, const char *object, const char *key)
{
    return json_object_get_int_member(
        json_object_get_object_member(json_object_get_object_member(report, "plan"), object), key);
}

/* The rows grow in size, the second time by more than one scale can serve. */
static void test_within_a_limit(void)
{
    static const char *const wanted =
        "np.einsum('ia,ja,jb,ib', *[np.longdouble(x) for x in (A, B, C, D)], optimize=True)"
        ".astype('f8')";

    for (int spread = 1; spread <= 8; spread += 7) {
        g_autofree char *data = g_strdup_printf("rows = np.ldexp(1., np.arange(400)[:, None] * %d "
                                                "// 4); A = rows * np.ones(2) * 2.**%d\n"
                                                "B = A; C = 1 / A; D = C",
                                                spread, spread == 1 ? 600 : 200);

        files_numpy("make", data, NULL);

        g_autoptr(JsonObject) report =
            run_and_check("ia,ja,jb,ib A.npy B.npy C.npy D.npy --path '[(0, 1), (0, 1), (0, 1)]'",
                          "--memory-limit 1MB --threads 1", wanted);

        assert_json(report, "$.computed_in", spread == 1 ? "['f64']" : "['long double']");
        g_assert_cmpint(member_at(report, "bytes", "total"), <=, 1000000);
        g_assert_cmpuint(json_array_get_length(json_object_get_array_member(
                             json_object_get_object_member(report, "plan"), "sliced")),
                         >, 0);
    }
}

static void test_random_ring(void)
{
    g_autoptr(GString) text = g_string_new("s =");
    float value = 0;

    for (int i = 0; i < 700; i++)
        g_string_append_printf(text, " M%d(a%d,a%d)", i, i, (i + 1) % 700);
    for (int i = 0; i < 700; i++)
        g_string_append_printf(text, "\na%d = 3", i);
    files_write("ring.tcn", text->str);
    g_free(command_output("run ring.tcn --dtype f32 --work 1 -o s.npy"));
    files_read_npy("s.npy", TCX_F32, &value);
    g_assert_true(isnormal(value));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    files_add_test("/numbers/integers-are-exact-or-refused", test_integers);
    files_add_test("/numbers/order-never-leaves-the-range", test_order_never_leaves_the_range);
    files_add_test("/numbers/result-out-of-range-fails-or-is-split", test_result_out_of_range);
    files_add_test("/numbers/random-values-keep-the-size-of-data",
                   test_random_values_keep_the_size_of_data);
    files_add_test("/numbers/zeros-and-infinities-come-through", test_zeros_and_infinities);
    files_add_test("/numbers/rescaling-keeps-the-memory-limit", test_within_a_limit);
    files_add_test("/numbers/random-ring-stays-in-range", test_random_ring);
    return g_test_run();
}
