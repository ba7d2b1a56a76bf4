/* Results stay in range and integers stay exact, on the processor's back ends. */
#include "engine/plan/construct.h"
#include "engine/run/interpreter.h"
#include "engine/run/loading.h"
#include "engine/run/repeat.h"
#include "tests/support/extremes.h"
#include "tests/support/plans.h"
#include "tests/support/problems.h"

static Endings endings;

static TcxConfig config_for(const TcxPlan *plan, int round)
{
    TcxConfig config = TCX_CONFIG_INIT(round % 3);

    config.options.threads = 3;
    config.strategy = plan->strategy;
    g_assert_true(tcx_config_settle(&config, NULL));
    return config;
}

static void check_extremes(TcxPlan *plan, int round)
{
    const TcxConfig config = config_for(plan, round);

    extremes_check(plan, &config, round, tcx_run_new, &endings);
}

static void test_extreme_values(void)
{
    endings = (Endings){0};
    plans_random(g_test_thorough() ? 30000 : 800, check_extremes);
    extremes_check_endings(&endings);
}

/* The faults of other threads count, and what passes between fused steps cannot be measured. */
static void test_large_steps(void)
{
    gboolean fused = FALSE;

    endings = (Endings){0};
    for (int round = 0; round < 12; round++) {
        g_autoptr(TcxProblem) problem = problems_from_einsum("ab,c,cd->ad", "a=1000,b=2,c=600,d=2");
        TcxConfig config = TCX_CONFIG_INIT(TCX_BACKEND_OPENMP);
        TcxPlan *plan = tcx_plan_new(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS);

        config.options.threads = 2;
        g_assert_true(tcx_config_settle(&config, NULL));
        tcx_plan_add_step(plan, (TcxList){(int[]){0, 1}, 2}, (TcxList){(int[]){2}, 1}, FALSE);
        tcx_plan_add_step(plan, (TcxList){(int[]){2, 3}, 2}, (TcxList){(int[]){3}, 1}, TRUE);

        g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, &config);

        fused |= tcx_executable_fusion(executable, 0) != NULL;
        extremes_check(plan, &config, round, tcx_run_new, &endings);
        tcx_plan_unref(plan);
    }
    g_assert_true(fused);
    g_assert_cmpint(endings.rescaled, >, 0);
}

static void check_no_fault(TcxPlan *plan, int round)
{
    const TcxConfig config = config_for(plan, round);
    g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, &config);
    g_autoptr(TcxRun) run = tcx_run_new(executable, NULL);
    g_autofree double *timings = g_new(double, tcx_executable_n_timings(executable));

    g_assert_true(tcx_run_load(run, NULL));
    g_assert_true(tcx_interpret(run, timings, NULL));
    g_assert_cmpint(tcx_take_range_faults() | run->load_faults, ==, 0);
}

/* A kernel that computed on stale memory would make ordinary runs take their steps twice. */
static void test_ordinary_values(void)
{
    plans_random(300, check_no_fault);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/range/extreme-values-match-wider-arithmetic", test_extreme_values);
    g_test_add_func("/range/threads-and-fused-steps-stay-in-range", test_large_steps);
    g_test_add_func("/range/ordinary-values-raise-no-fault", test_ordinary_values);
    return g_test_run();
}
