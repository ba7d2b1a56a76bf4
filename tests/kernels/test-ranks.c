/* The MPI back end on real ranks, against plain loops. mpiexec starts this program. */
#include "engine/run/mpi-run.h"
#include "tests/support/cases.h"
#include "tests/support/dataflows.h"
#include "tests/support/extremes.h"
#include "tests/support/plans.h"
#include "tests/support/problems.h"

static TcxWorld *world;

/* A bit for each scheme that has run. */
static guint schemes;

static void check(TcxPlan *plan, gboolean force_cannon, gboolean plain)
{
    static int runs;
    TcxConfig config = tcx_config_default(TCX_BACKEND_MPI);

    config.ranks = world->ranks;
    config.force_cannon = force_cannon;
    config.plain = plain;
    /* Every third run has no memory to spare for workspace. */
    config.limit = ++runs % 3 == 0;

    g_autoptr(TcxExecutable) executable = tcx_executable_new(plan, &config);
    g_autoptr(TcxRun) run = tcx_mpi_run_new(executable, world, NULL);
    double seen = (double)plans_check_run(run);

    tcx_world_reduce(&seen, 1, MPI_SUM);
    g_assert_cmpfloat(seen, ==, plans_output_elements(run));
    for (int k = 0; !executable->list.kernels && k < tcx_plan_n_steps(plan); k++)
        schemes |= 1U << tcx_executable_share(executable, k)->scheme;
}

static void check_case(const char *einsum, const gint64 *sizes)
{
    static int turn;

    for (gboolean cannon = FALSE; cannon <= TRUE; cannon++) {
        g_autoptr(TcxPlan) plan =
            plans_from_case(einsum, sizes, (turn + cannon + world->ranks) % TCX_N_TUNED_DTYPES);

        check(plan, cannon, FALSE);
    }
    turn++;
}

static void test_awkward_steps(void)
{
    schemes = 0;
    cases_awkward(check_case);
    g_assert_cmpuint(schemes, ==,
                     world->ranks == 1 ? 1 << TCX_SCHEME_SPLIT | 1 << TCX_SCHEME_CANNON : 7);
}

static void test_random_steps(void)
{
    cases_random(60, check_case);
    cases_many_operands(check_case);
}

static void check_plan(TcxPlan *plan, int round)
{
    check(plan, round % 2, plan->strategy == TCX_STRATEGY_DIRECT);
}

static void test_any_order(void)
{
    plans_random(200, check_plan);
}

static Endings endings;

static TcxRun *run_new(const TcxExecutable *executable, GError **error)
{
    return tcx_mpi_run_new(executable, world, error);
}

static void test_dataflows(void)
{
    TcxConfig config = tcx_config_default(TCX_BACKEND_MPI);

    config.ranks = world->ranks;
    for (guint seed = 0; seed < (g_test_thorough() ? 3000 : 45); seed++) {
        config.force_cannon = seed % 2 == 0;

        double seen = dataflows_check(seed, &config, run_new);

        tcx_world_reduce(&seen, 1, MPI_SUM);
        g_assert_cmpfloat_with_epsilon(seen, 1, 1e-9);
    }
}

static void check_extremes(TcxPlan *plan, int round)
{
    TcxConfig config = tcx_config_default(TCX_BACKEND_MPI);

    config.ranks = world->ranks;
    config.force_cannon = round % 2;
    config.plain = plan->strategy == TCX_STRATEGY_DIRECT;
    extremes_check(plan, &config, round, run_new, &endings);
}

static void test_extreme_values(void)
{
    plans_random(g_test_thorough() ? 3000 : 60, check_extremes);
    extremes_check_endings(&endings);
}

/* Sums of several panels, boxes of several stages, and an output of several slabs. */
static void test_large_pieces(void)
{
    g_autoptr(TcxProblem) chain = problems_from_einsum("ab,bc,cd->da", "a=501,b=2,c=3,d=433");
    g_autoptr(TcxPlan) deep = plans_from_case("ab,cb->ca", (gint64[]){3, 300007, 4}, TCX_C128);

    chain->settings.dtype = TCX_C128;

    g_autoptr(TcxPlanResult) answer = tcx_plan_problem(chain, &(TcxPlanOptions){0}, NULL, NULL);

    check(answer->plan, TRUE, FALSE);
    check(deep, TRUE, FALSE);
}

int main(int argc, char **argv)
{
    world = tcx_world_begin();
    if (world->rank > 0 && !freopen("/dev/null", "w", stdout))
        return 1;
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ranks/awkward-steps-reach-every-scheme-and-match", test_awkward_steps);
    g_test_add_func("/ranks/random-steps-match", test_random_steps);
    g_test_add_func("/ranks/any-order-matches-plain-loops", test_any_order);
    g_test_add_func("/ranks/several-readers-and-outputs", test_dataflows);
    g_test_add_func("/ranks/extreme-values-match-wider-arithmetic", test_extreme_values);
    g_test_add_func("/ranks/tensors-larger-than-the-buffers-match", test_large_pieces);

    const int status = g_test_run();

    tcx_world_end(world);
    return status;
}
