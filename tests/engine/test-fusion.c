/* Steps that are run a piece at a time, against the same order in plain loops. */
#include "engine/plan/construct.h"
#include "engine/planner/fit.h"
#include "engine/run/interpreter.h"
#include "engine/run/loading.h"
#include "engine/run/run.h"
#include "kernels/number.h"
#include "tests/support/plans.h"
#include "tests/support/problems.h"

#include <math.h>

static TcxConfig config_for(int threads, gboolean plain)
{
    TcxConfig config = TCX_CONFIG_INIT(TCX_BACKEND_OPENMP);

    config.options.threads = threads;
    g_assert_true(tcx_config_settle(&config, NULL));
    config.plain = plain;
    return config;
}

static TcxRun *run_once(const TcxExecutable *executable)
{
    g_autofree double *timings = g_new0(double, tcx_executable_n_timings(executable));
    TcxRun *run = tcx_run_new(executable, NULL);
    double sum = 0;

    g_assert_true(tcx_run_load(run, NULL));
    g_assert_true(tcx_interpret(run, timings, NULL));
    for (int k = 0; k < tcx_plan_n_steps(executable->plan); k++)
        sum += timings[k + 1];
    g_assert_cmpfloat(sum, <=, timings[0] * (1 + 1e-9));
    return run;
}

static void check_executable(const TcxExecutable *executable)
{
    const TcxDtype dtype = executable->plan->problem->settings.dtype;
    const TcxConfig config = config_for(1, TRUE);
    g_autoptr(TcxExecutable) plain = tcx_executable_new(executable->plan, &config);
    g_autoptr(TcxRun) run = run_once(executable);
    g_autoptr(TcxRun) expected = run_once(plain);
    double largest = 0;
    double error = 0;

    for (gint64 i = 0; i < plans_output_elements(run); i++) {
        const TcxNumber value = tcx_number_load(dtype, plans_output(expected), i);
        const double difference = cabs(tcx_number_load(dtype, plans_output(run), i) - value);

        g_assert_false(isnan(difference));
        largest = fmax(largest, cabs(value));
        error = fmax(error, difference);
    }
    g_assert_cmpfloat(error, <, largest * (tcx_dtype_is_double(dtype) ? 1e-13 : 1e-5));
}

static TcxPlanResult *solve(const char *einsum, const char *sizes, TcxDtype dtype)
{
    g_autoptr(TcxProblem) problem = problems_from_einsum(einsum, sizes);

    problem->settings.dtype = dtype;
    problem->settings.moves = TCX_MOVES_PAIR;
    return tcx_plan_problem(problem, &(TcxPlanOptions){TCX_PURPOSE_RUN, .n_ranked = 2, .work = 1},
                            NULL, NULL);
}

static int count_fused(const TcxExecutable *executable)
{
    int count = 0;

    for (int k = 0; k < executable->n_steps; k++)
        count += tcx_executable_fusion(executable, k) != NULL;
    return count;
}

static void test_results(void)
{
    static const char *const cases[][2] = {
        {"ia,ib,ic,abc->i", "i=9001, a=8, b=8, c=8"},
        {"ija,ijb,abc->jic", "i=3, j=4000, a=7, b=7, c=7"},
        {"bia,bja,bij,bjc->bic", "b=3, i=500, j=400, a=2, c=2"},
        {"ia,ab,jb,bj,ijk,kc->ic", "i=700, j=450, a=2, b=3, k=2, c=2"},
        {"ia,ja,ij,jb->ib", "i=900, j=700, a=2, b=2"},
    };
    int fused = 0;
    int long_ones = 0;

    for (int round = 0; round < 2 * (int)G_N_ELEMENTS(cases); round++) {
        const char *const *one = cases[round % G_N_ELEMENTS(cases)];
        g_autoptr(TcxPlanResult) answer = solve(one[0], one[1], round % TCX_N_TUNED_DTYPES);
        const TcxConfig config = config_for(1 + round % 3, FALSE);

        for (guint rank = 0; rank < answer->plans->len; rank++) {
            g_autoptr(TcxExecutable) executable =
                tcx_executable_new(answer->plans->pdata[rank], &config);

            const int n_fused = count_fused(executable);

            if (n_fused == 0)
                continue;
            fused++;
            long_ones += n_fused > 2;
            check_executable(executable);
        }
    }
    g_assert_cmpint(fused, >=, 4);
    g_assert_cmpint(long_ones, >, 0);
}

/* T(a,c) = A(a,b) B(c), and then X(a,d) = T C(c,d). With c=1100 the last chunk is shorter. */
static void test_within_slices(void)
{
    static const TcxSlice cases[][2] = {{{0, 1000}, {3, 600}}, {{3, 600}, {0, 1000}}};

    for (int round = 0; round < 2 * (int)G_N_ELEMENTS(cases); round++) {
        g_autoptr(TcxProblem) problem = problems_from_einsum(
            "ab,c,cd->ad", round % 2 ? "a=2000,b=2,c=1100,d=2" : "a=2000,b=2,c=1200,d=2");
        g_autoptr(TcxPlan) plan = tcx_plan_new(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS);
        const TcxConfig config = config_for(1 + round % 3, FALSE);

        tcx_plan_set_slices(plan, cases[round / 2], 2);
        tcx_plan_add_step(plan, (TcxList){(int[]){0, 1}, 2}, (TcxList){(int[]){2}, 1}, FALSE);
        tcx_plan_add_step(plan, (TcxList){(int[]){2, 3}, 2}, (TcxList){(int[]){3}, 1}, TRUE);
        tcx_plan_set_levels(plan, (int[]){2, 2});

        g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, &config);

        g_assert_cmpint(count_fused(executable), ==, 2);
        check_executable(executable);
    }
}

static void test_memory(void)
{
    g_autoptr(TcxProblem) problem =
        problems_from_einsum("ija,ijb,abc->jic", "i=3, j=4000, a=7, b=7, c=7\n@moves pair");
    const TcxConfig config = config_for(1, FALSE);
    g_autoptr(TcxPlanResult) roomy =
        tcx_plan_problem(problem, &(TcxPlanOptions){TCX_PURPOSE_RUN, .work = 1}, NULL, NULL);
    const TcxBytes bytes = tcx_predict_bytes(roomy->plan, &config);

    g_assert_cmpfloat(bytes.peak.value, <, 8 * roomy->plan->cost.of[TCX_OBJECTIVE_PEAK].value / 2);

    /* What a run needs is enough as its limit. */
    problem->settings.memory_limit = (gint64)bytes.total.value;

    g_autoptr(TcxPlanResult) held =
        problems_plan(problem, (TcxPlanOptions){.with_graph = TRUE, .n_ranked = 5}, &config,
                      TCX_ANY_MEMORY, NULL);

    g_assert_true(tcx_plan_same_steps(held->plan, roomy->plan));
    g_assert_cmpint(tcx_plan_n_sliced(held->plan), ==, 0);
    g_assert_nonnull(held->graph);

    problem->settings.memory_limit--;

    g_autoptr(TcxPlanResult) tight =
        problems_plan(problem, (TcxPlanOptions){.work = 1}, &config, TCX_ANY_MEMORY, NULL);
    g_autoptr(TcxExecutable) executable = tcx_executable_new(tight->plan, &config);

    g_assert_cmpfloat(executable->bytes.total.value, <, bytes.total.value);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fusion/results-match-plain-loops", test_results);
    g_test_add_func("/fusion/tiles-run-within-slices", test_within_slices);
    g_test_add_func("/fusion/memory-is-saved-and-limits-hold", test_memory);
    return g_test_run();
}
