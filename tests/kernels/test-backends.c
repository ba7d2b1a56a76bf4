/* Every back end, instruction set and element type against plain loops. */
#include "kernels/backend.h"
#include "tests/support/steps.h"

#include <float.h>
#include <math.h>

#define MAX_OPERANDS 80
#define GUARD_BYTES 256
#define GUARD_VALUE 0xff /* reads as NaN, so that stale memory shows in a result */

typedef struct {
    const TcxBackendOps *ops;
    TcxKernelOptions options;
} Configuration;

typedef struct {
    const char *einsum;
    gint64 sizes[8];
} Case;

/* Sizes straddle the tiles and the cache blocks. */
static const Case cases[] = {
    {"ab,bc->ac", {37, 53, 101}},
    {"ba,cb->ca", {49, 17, 33}},
    {"ab,bc->ac", {19, 801, 50}},
    {"ab,bc->ac", {1601, 9, 49}},
    {"ab,bc->ac", {17, 11, 1013}},
    {"ab,cb->ac", {16, 6007, 16}},
    {"ab,bc->ac", {1, 1, 1}},
    {"dab,dbc->dac", {29, 31, 37, 5}},
    {"adb,bdc->acd", {23, 41, 19, 3}},
    {"abc,cde->daeb", {7, 9, 31, 5, 11}},
    {"abcd,dbe->eca", {13, 7, 9, 5, 21}},
    {"aab,bcc->ca", {21, 45, 27}},
    {"abb,cb->ca", {33, 29, 35}},
    {"abd,bc->ac", {27, 13, 29, 3}},
    {"a,b->ba", {301, 67}},
    {"a,b,c->cab", {11, 13, 53}},
    {"ad,bd,cd->abc", {13, 17, 51, 19}},
    {"abc,bd,cd->ad", {31, 14, 13, 25}},
    {"ab,ab,bc,b,c,->ac", {35, 23, 49}},
    {"ab,b->a", {301, 523}},
    {"ba,b->a", {523, 301}},
    {"a,a->", {100003}},
    {"ab,ab->ab", {301, 259}},
    {"abc->cab", {17, 19, 23}},
    {"abc->b", {17, 300, 23}},
    {"aa->", {61}},
    {"aba->ab", {19, 7}},
    {"->", {0}},
    {",,->", {0}},
    {"ab,bc->ac", {5, 0, 7}},
    {"ab,bc->ac", {0, 3, 7}},
};

typedef struct {
    TcxStep *step;
    void *operands[MAX_OPERANDS];
    gint64 count;
    double *expected;
    double *magnitude; /* the sum of the terms' absolute values, which bounds the rounding error */
} Fixture;

static void plain_loops(Fixture *fixture)
{
    const TcxStep *step = fixture->step;
    gint64 work = 1;

    for (int index = 0; index < step->n_indices; index++)
        work *= step->sizes[index];

    gint64 digits[TCX_STEP_MAX_INDICES] = {0};

    for (gint64 done = 0; done < work; done++) {
        double term = 1;

        for (int tensor = 0; tensor <= step->n_operands; tensor++) {
            gint64 offset = 0;

            for (int index = 0; index < step->n_indices; index++)
                offset += digits[index] * tcx_step_stride(step, tensor, index);
            if (tensor < step->n_operands) {
                term *= tcx_dtype_load(step->dtype, fixture->operands[tensor], offset);
            } else {
                fixture->expected[offset] += term;
                fixture->magnitude[offset] += fabs(term);
            }
        }
        for (int index = 0; index < step->n_indices && ++digits[index] == step->sizes[index];)
            digits[index++] = 0;
    }
}

static guint8 *guarded_new(gsize bytes)
{
    guint8 *memory = g_aligned_alloc(1, bytes + GUARD_BYTES + GUARD_BYTES, TCX_ALIGNMENT);

    memset(memory, GUARD_VALUE, bytes + GUARD_BYTES + GUARD_BYTES);
    return memory + GUARD_BYTES;
}

static void guarded_free(guint8 *memory, gsize bytes)
{
    for (int i = 0; i < GUARD_BYTES; i++) {
        g_assert_cmpint(memory[-1 - i], ==, GUARD_VALUE);
        g_assert_cmpint(memory[bytes + i], ==, GUARD_VALUE);
    }
    g_aligned_free(memory - GUARD_BYTES);
}

/* Returns the kernel's name. */
static const char *check_configuration(const Fixture *fixture, Configuration configuration,
                                       const char *label)
{
    const TcxDtype dtype = fixture->step->dtype;
    const double tolerance = 100 * (dtype == TCX_F32 ? FLT_EPSILON : DBL_EPSILON);
    const gsize bytes = fixture->count * tcx_dtype_size(dtype);

    configuration.ops->settle(&configuration.options);

    TcxKernel *kernel = configuration.ops->prepare(fixture->step, &configuration.options);
    const char *name = kernel->name;
    guint8 *result = guarded_new(bytes);
    guint8 *workspace = guarded_new(kernel->workspace);

    configuration.ops->execute(kernel, (const void *const *)fixture->operands, result, workspace);
    for (gint64 i = 0; i < fixture->count; i++) {
        double got = tcx_dtype_load(dtype, result, i);
        double want = fixture->expected[i];

        if (isnan(want) ? !isnan(got)
                        : !(fabs(got - want) <= tolerance * fixture->magnitude[i] + FLT_MIN))
            g_error("%s, %s, %s, %d threads: element %" G_GINT64_FORMAT " is %g, not %g", label,
                    name, tcx_isa_names[configuration.options.isa], configuration.options.threads,
                    i, got, want);
    }
    guarded_free(workspace, kernel->workspace);
    guarded_free(result, bytes);
    configuration.ops->release(kernel);
    return name;
}

/* Adds the names of the kernels that ran to `seen`, unless it is NULL. */
static void check_everywhere(const char *einsum, const gint64 *sizes, gboolean with_nan,
                             GHashTable *seen)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(g_str_hash(einsum));

    for (TcxDtype dtype = 0; dtype < TCX_N_DTYPES; dtype++) {
        gint64 elements[MAX_OPERANDS + 1];
        Fixture fixture = {.step = steps_from_einsum(einsum, sizes, dtype, elements)};
        const int n_operands = fixture.step->n_operands;

        for (int i = 0; i < n_operands; i++)
            fixture.operands[i] = steps_random_array(rand, dtype, elements[i]);
        if (with_nan && n_operands > 0)
            tcx_dtype_store(dtype, fixture.operands[0], elements[0] - 1, NAN);
        fixture.count = elements[n_operands];
        fixture.expected = g_new0(double, fixture.count + 1);
        fixture.magnitude = g_new0(double, fixture.count + 1);
        plain_loops(&fixture);

        check_configuration(&fixture, (Configuration){&tcx_cpu_ops, {1, tcx_isa_best()}}, einsum);
        for (TcxIsa isa = 0; isa < TCX_N_ISAS; isa++) {
            const Configuration configurations[] = {
                {&tcx_simd_ops, {1, isa}},
                {&tcx_openmp_ops, {2, isa}},
                {&tcx_openmp_ops, {7, isa}},
            };

            for (gsize i = 0; tcx_isa_is_supported(isa) && i < G_N_ELEMENTS(configurations); i++) {
                const char *name = check_configuration(&fixture, configurations[i], einsum);

                if (seen)
                    g_hash_table_add(seen, g_strconcat(tcx_isa_names[isa], " ", name, NULL));
            }
        }

        for (int i = 0; i < n_operands; i++)
            g_aligned_free(fixture.operands[i]);
        g_free(fixture.expected);
        g_free(fixture.magnitude);
        g_free(fixture.step);
    }
}

static void test_awkward_steps(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const guint n_families = 4;

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        check_everywhere(cases[i].einsum, cases[i].sizes, FALSE, seen);
    g_assert_cmpuint(g_hash_table_size(seen), ==, (gsize)n_families * (tcx_isa_best() + 1));
}

static void test_random_steps(void)
{
    static const gint64 choices[] = {1, 2, 3, 5, 8, 13, 17, 25, 49};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int round = 0; round < 250; round++) {
        g_autoptr(GString) einsum = g_string_new(NULL);
        g_autoptr(GString) output = g_string_new(NULL);
        const int n_indices = g_rand_int_range(rand, 1, 7);
        gint64 sizes[8];
        gint64 work = 1;

        for (int index = 0; index < n_indices; index++) {
            sizes[index] = choices[g_rand_int_range(rand, 0, G_N_ELEMENTS(choices))];
            if (work * sizes[index] > 150000)
                sizes[index] = 1;
            work *= sizes[index];
        }
        for (int operands = g_rand_int_range(rand, 1, 5); operands > 0; operands--) {
            for (int rank = g_rand_int_range(rand, 0, 4); rank > 0; rank--)
                g_string_append_c(einsum, (char)('a' + g_rand_int_range(rand, 0, n_indices)));
            g_string_append(einsum, operands > 1 ? "," : "->");
        }
        for (int label = 'a'; label < 'a' + n_indices; label++) {
            if (strchr(einsum->str, label) && g_rand_int_range(rand, 0, 3) > 0)
                g_string_insert_c(output, g_rand_int_range(rand, 0, (int)output->len + 1),
                                  (char)label);
        }
        g_string_append(einsum, output->str);
        check_everywhere(einsum->str, sizes, FALSE, NULL);
    }
}

static void test_many_operands(void)
{
    g_autoptr(GString) einsum = g_string_new(NULL);

    for (int i = 0; i < 35; i++)
        g_string_append(einsum, i == 0 ? "ab,bc" : ",ab,bc");
    g_string_append(einsum, "->ac");
    check_everywhere(einsum->str, (gint64[]){19, 5, 26}, FALSE, NULL);
}

static void test_nan_stays_in_its_row(void)
{
    check_everywhere("ab,bc->ac", (gint64[]){37, 23, 41}, TRUE, NULL);
    check_everywhere("ab,b->a", (gint64[]){37, 23}, TRUE, NULL);
}

static void test_long_f32_sum(void)
{
    const gint64 count = 1 << 25;
    g_autofree TcxStep *step = tcx_step_new(TCX_F32, 1, 1);
    const float tenth = 0.1F;
    float sum = 0;

    step->sizes[0] = count;

    TcxKernel *kernel = tcx_simd_ops.prepare(step, &(TcxKernelOptions){1, tcx_isa_best()});
    guint8 *workspace = guarded_new(kernel->workspace);

    tcx_simd_ops.execute(kernel, (const void *[]){&tenth}, &sum, workspace);
    g_assert_cmpfloat_with_epsilon(sum / (double)count, tenth, 1e-6);
    guarded_free(workspace, kernel->workspace);
    tcx_simd_ops.release(kernel);
}

static void test_three_operands_are_a_matmul(void)
{
    gint64 elements[4];
    g_autofree TcxStep *step =
        steps_from_einsum("ad,bd,cd->abc", (gint64[]){500, 500, 500, 64}, TCX_F64, elements);
    TcxKernel *kernel = tcx_simd_ops.prepare(step, &(TcxKernelOptions){1, tcx_isa_best()});

    g_assert_cmpstr(kernel->name, ==, "matmul");
    g_assert_cmpuint(kernel->workspace, <, 2 << 20);
    tcx_simd_ops.release(kernel);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/backends/awkward-steps-reach-every-kernel-and-match", test_awkward_steps);
    g_test_add_func("/backends/random-steps-match", test_random_steps);
    g_test_add_func("/backends/seventy-operands-match", test_many_operands);
    g_test_add_func("/backends/nan-stays-in-its-row", test_nan_stays_in_its_row);
    g_test_add_func("/backends/long-f32-sum-keeps-its-digits", test_long_f32_sum);
    g_test_add_func("/backends/three-operands-run-as-a-matrix-product",
                    test_three_operands_are_a_matmul);
    return g_test_run();
}
