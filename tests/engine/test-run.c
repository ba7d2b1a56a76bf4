/* Whole plans, run in this process and in the worker. */
#include "engine/run/fit.h"
#include "engine/run/job.h"
#include "engine/run/run.h"
#include "tests/support/files.h"
#include "tests/support/problems.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static TcxConfig config_for(TcxBackend backend)
{
    TcxConfig config;

    g_assert_true(tcx_config_init(&config, backend, 3, NULL, NULL));
    return config;
}

/* One loop over every index of the problem, with no steps. */
static double *plain_loops(const TcxProblem *problem, const TcxRun *run, gint64 n_output)
{
    double *output = g_new0(double, n_output);
    g_autofree gint64 *digits = g_new0(gint64, problem->n_indices + 1);

    for (int carried = 0; carried < MAX(problem->n_indices, 1);) {
        double term = 1;
        gint64 place = 0;

        for (int input = 0; input < problem->n_inputs; input++) {
            const TcxTensor *tensor = tcx_problem_input_tensor(problem, input);
            gint64 offset = 0;

            for (int axis = 0; axis < tensor->rank; axis++)
                offset = offset * tensor->shape[axis] + digits[problem->inputs[input].axes[axis]];
            term *= tcx_dtype_load(problem->settings.dtype,
                                   tcx_run_tensor(run, problem->inputs[input].tensor), offset);
        }
        for (int index = 0; index < problem->n_output; index++)
            place = place * problem->indices[index].size + digits[index];
        output[place] += term;

        for (carried = 0;
             carried < problem->n_indices && ++digits[carried] == problem->indices[carried].size;)
            digits[carried++] = 0;
        carried += problem->n_indices == 0;
    }
    return output;
}

static void check_plan(TcxPlan *plan, TcxBackend backend)
{
    const TcxProblem *problem = plan->problem;
    const TcxConfig config = config_for(backend);
    const TcxDtype dtype = problem->settings.dtype;
    const gint64 count = (gint64)tcx_plan_step(plan, tcx_plan_n_steps(plan) - 1)->size.value;
    g_autoptr(TcxProgram) program = tcx_program_new(plan, &config);
    g_autoptr(TcxRun) run = tcx_run_new(program, NULL);

    g_assert_true(tcx_run_load(run, NULL));

    g_autofree double *expected = plain_loops(problem, run, count);
    double scale = 1;

    for (int repeat = 0; repeat < 2; repeat++) {
        for (int step = 0; step < tcx_plan_n_steps(plan); step++)
            tcx_run_step(run, step);
    }
    tcx_run_keep_only_output(run);
    for (gint64 i = 0; i < count; i++)
        scale = fmax(scale, fabs(expected[i]));
    for (gint64 i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(tcx_dtype_load(dtype, tcx_run_output(run), i), expected[i],
                                       scale * (dtype == TCX_F32 ? 1e-5 : 1e-12));
}

static void test_any_order_matches_plain_loops(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(8);

    for (int round = 0; round < 600; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 6, 7);

        problem->settings.dtype = g_rand_int_range(rand, 0, TCX_N_DTYPES);

        g_autoptr(TcxAnswer) answer = problems_solve(
            problem, round % TCX_N_MOVES, round % TCX_N_OBJECTIVES, &(TcxSearch){.n_ranked = 40});
        const int rank = g_rand_int_range(rand, 0, (int)answer->orders->len);
        g_autoptr(TcxPlan) plan =
            tcx_plan_from_order(answer->graph, tcx_answer_order(answer, rank), answer->objective);

        check_plan(plan, g_rand_int_range(rand, 0, TCX_BACKEND_OPENMP + 1));
    }
}

static void test_repeated_tensor(void)
{
    g_autoptr(TcxProblem) problem = problems_parse("X(i,l) = A(i,j) A(j,k) A(l,k)\ni = 17");
    g_autoptr(TcxAnswer) answer = tcx_search(problem, &(TcxSearch){0}, NULL);
    const TcxConfig config = config_for(TCX_BACKEND_SIMD);

    g_assert_cmpfloat(tcx_predict_bytes(answer->plan, &config).inputs.value, ==, 17 * 17 * 8);
    check_plan(answer->plan, TCX_BACKEND_SIMD);
}

static void test_arena(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(9);

    for (int round = 0; round < 2000; round++) {
        const gboolean chain = round % 2;
        const int n = g_rand_int_range(rand, 1, 12);
        TcxArenaBlock blocks[12];
        gint64 most_alive = 0;

        for (int k = 0; k < n; k++)
            blocks[k] = (TcxArenaBlock){g_rand_int_range(rand, 0, 20),
                                        k == n - 1 ? k
                                        : chain    ? k + 1
                                                   : g_rand_int_range(rand, k + 1, n),
                                        0};

        const gint64 size = tcx_arena_pack(blocks, n);

        for (int step = 0; step < n; step++) {
            gboolean used[12 * 20] = {FALSE};
            gint64 alive = 0;

            for (int k = 0; k <= step; k++) {
                for (gint64 i = 0; blocks[k].consumer >= step && i < blocks[k].size; i++, alive++) {
                    g_assert_cmpint(blocks[k].offset + i, <, size);
                    g_assert_false(used[blocks[k].offset + i]);
                    used[blocks[k].offset + i] = TRUE;
                }
            }
            most_alive = MAX(most_alive, alive);
        }
        if (chain)
            g_assert_cmpint(size, ==, most_alive);
    }
}

static void test_order_that_fits(void)
{
    g_autoptr(TcxProblem) problem =
        problems_from_einsum("ip,jq,kr,pqr->ijk", "i=3000,j=200,k=3000,p=600,q=100,r=200");
    const TcxSearch search = {.purpose = TCX_PURPOSE_RUN};
    const TcxConfig config = config_for(TCX_BACKEND_OPENMP);
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxAnswer) roomy = tcx_search_to_fit(problem, &search, &config, 32000000000, NULL);
    g_autoptr(TcxAnswer) tight = tcx_search_to_fit(problem, &search, &config, 16000000000, NULL);

    g_assert_cmpfloat(roomy->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, 396e9);
    g_assert_cmpfloat(tight->plan->cost.of[TCX_OBJECTIVE_MADDS].value, ==, 408e9);
    g_assert_null(tcx_search_to_fit(problem, &search, &config, 15000000000, &error));
    g_assert_error(error, TCX_ERROR, TCX_ERROR_CANNOT_RUN);
    assert_contains(error->message, "the leanest needs 15.5");
}

typedef struct {
    int counts[TCX_JOB_FAILED + 1];
    GError *error;
    TcxRecord *record;
    TcxJob *job;
} Watch;

static void watch_clear(Watch *watch)
{
    g_clear_pointer(&watch->job, tcx_job_free);
    g_clear_error(&watch->error);
    tcx_record_unref(watch->record);
    while (g_main_context_iteration(NULL, FALSE))
        continue;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

static void on_event(TcxJobEvent event, const GError *error, gpointer data)
{
    Watch *watch = data;

    watch->counts[event]++;
    g_clear_error(&watch->error);
    watch->error = error ? g_error_copy(error) : NULL;
}

static void start(Watch *watch, TcxProblem *problem, int repeats)
{
    g_autoptr(TcxAnswer) answer = tcx_search(problem, &(TcxSearch){0}, NULL);
    const TcxConfig config = config_for(TCX_BACKEND_OPENMP);

    watch->record = tcx_record_new(answer->plan, &config, repeats);
    watch->job = tcx_job_start(watch->record, on_event, watch, &watch->error);
}

static void wait_for(Watch *watch, TcxJobEvent event, int count)
{
    while (watch->counts[event] < count) {
        g_assert_cmpint(watch->counts[TCX_JOB_FAILED], ==, 0);
        g_main_context_iteration(NULL, TRUE);
    }
}

/* The only child of this thread, or 0. */
static pid_t worker_pid(void)
{
    g_autofree char *children = files_read("/proc/thread-self/children");

    return (pid_t)g_ascii_strtoll(children, NULL, 10);
}

static void test_job_reports_and_saves(void)
{
    g_autoptr(TcxProblem) problem = problems_from_einsum("ij,jk,kl->il", "i=30,j=40,k=50,l=60");
    g_auto(Watch) watch = {0};
    g_auto(TcxNpyHeader) header = {0};

    start(&watch, problem, 4);
    wait_for(&watch, TCX_JOB_DONE, 1);
    g_assert_cmpuint(watch.record->seconds->len, ==, 4);
    g_assert_cmpuint(watch.record->step_seconds->len, ==, 8);

    tcx_job_save(watch.job, "nowhere/x.npy");
    wait_for(&watch, TCX_JOB_SAVED, 1);
    assert_contains(watch.error->message, "cannot save nowhere/x.npy");
    tcx_job_save(watch.job, "it's \"é\"\n.npy");
    wait_for(&watch, TCX_JOB_SAVED, 2);
    g_assert_no_error(watch.error);
    g_assert_true(tcx_npy_read_header("it's \"é\"\n.npy", &header, NULL));
    g_assert_cmpint(header.count, ==, 1800);
}

static void test_stopped_or_killed_worker(void)
{
    g_autoptr(TcxProblem) problem = problems_from_einsum("ij,jk->ik", "i=300,j=300,k=300");
    g_auto(Watch) stopped = {0};
    g_auto(Watch) killed = {0};

    start(&stopped, problem, TCX_MAX_REPEATS);
    wait_for(&stopped, TCX_JOB_PROGRESS, 2);
    g_clear_pointer(&stopped.job, tcx_job_free);
    g_assert_cmpint(worker_pid(), ==, 0);

    start(&killed, problem, TCX_MAX_REPEATS);
    wait_for(&killed, TCX_JOB_PROGRESS, 2);
    g_assert_cmpint(worker_pid(), >, 0);
    g_assert_no_errno(kill(worker_pid(), SIGKILL));
    wait_for(&killed, TCX_JOB_FAILED, 1);
    assert_contains(killed.error->message, "ended by signal 9");
}

static void test_too_large_never_starts(void)
{
    g_autoptr(TcxProblem) problem = problems_from_einsum("i,j->ij", "i=10000000,j=10000000");
    g_auto(Watch) watch = {0};

    start(&watch, problem, 1);
    g_assert_null(watch.job);
    g_assert_error(watch.error, TCX_ERROR, TCX_ERROR_CANNOT_RUN);
    assert_contains(watch.error->message, "needs 800.0");
}

static void test_changed_file(void)
{
    g_assert_true(tcx_npy_write("a.npy", TCX_F64, 1, (gint64[]){2}, (double[]){1, 2}, NULL));

    g_autoptr(TcxProblem) problem = problems_parse("s = A(i)\nA = \"a.npy\"");
    g_auto(Watch) watch = {0};

    g_assert_true(tcx_npy_write("a.npy", TCX_F64, 1, (gint64[]){3}, (double[]){1, 2, 3}, NULL));
    g_assert_true(tcx_problem_data_has_changed(problem));
    start(&watch, problem, 1);
    wait_for(&watch, TCX_JOB_FAILED, 1);
    g_assert_error(watch.error, TCX_ERROR, TCX_ERROR_BAD_INPUT);
    assert_contains(watch.error->message, "a.npy: its shape or order has changed");
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    g_test_init(&argc, &argv, NULL);
    files_add_test("/run/any-order-matches-plain-loops", test_any_order_matches_plain_loops);
    files_add_test("/run/repeated-tensor-is-held-once", test_repeated_tensor);
    files_add_test("/run/arena-never-overlaps-and-is-tight-on-chains", test_arena);
    files_add_test("/run/dearer-order-is-taken-if-only-it-fits", test_order_that_fits);
    files_add_test("/job/reports-repeats-and-saves-after-a-failure", test_job_reports_and_saves);
    files_add_test("/job/stop-and-kill-end-cleanly", test_stopped_or_killed_worker);
    files_add_test("/job/too-large-never-starts", test_too_large_never_starts);
    files_add_test("/job/changed-data-file-is-named", test_changed_file);
    return g_test_run();
}
