/* The charts of a run and of a search stay legible. */
#include "tests/support/files.h"
#include "tests/support/problems.h"
#include "tests/support/scenes.h"
#include "ui/figures/charts.h"
#include "ui/figures/search-curve.h"

static void test_search_curve_is_legible(void)
{
    const TcxSearchPoint points[] = {
        {0.01, {0x1p90, 0}}, {0.2, {0x1p62, 0}}, {1.5, {0x1.1p60, 0}}, {1.6, {0x1p60, 0}}};
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(TcxSearchPoint));

    for (gsize n = 0; n <= G_N_ELEMENTS(points); n++) {
        const TcxSearchCurve curve = {shown, TCX_OBJECTIVE_MADDS, 2, n % 2 ? 5 : 0};

        for (int width = 300; width < 1000; width += 600) {
            g_autoptr(TcxScene) scene =
                tcx_search_curve_scene(&curve, width, width * 0.44, tcx_theme(FALSE));

            scenes_check_legible(scene);
        }
        g_array_append_vals(shown, points + n, n < G_N_ELEMENTS(points));
    }
}

static TcxRecord *made_up_record(TcxPlan *plan, TcxBackend backend, int repeats, double seconds)
{
    const TcxConfig config = tcx_config_default(backend);
    TcxRecord *record = tcx_record_new(plan, &config);

    record->repeats = repeats;

    for (int repeat = 0; repeat < repeats; repeat++) {
        const double whole = seconds * (repeat == 0 ? 3 : 1 + 0.1 * (repeat % 3));
        const double step = whole / tcx_plan_n_steps(plan);

        g_array_append_val(record->seconds, whole);
        g_array_append_val(record->timings, whole);
        for (gsize k = 1; k < tcx_executable_n_timings(record->executable); k++)
            g_array_append_val(record->timings, step);
    }
    record->measured_bytes = (gint64)(0.9 * record->executable->bytes.total.value);
    return record;
}

static void test_charts_are_legible(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(10);

    for (int round = 0; round < 600; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, 300);
        g_autoptr(TcxPlanResult) answer =
            problems_solve(problem, TCX_MOVES_INDEX, TCX_OBJECTIVE_MEMORY, NULL);
        g_autoptr(GPtrArray) records =
            g_ptr_array_new_with_free_func((GDestroyNotify)tcx_record_unref);
        const int repeats = 1 << g_rand_int_range(rand, 0, 11);
        const double seconds = 1e-6 * (1 << g_rand_int_range(rand, 0, 28));

        for (TcxBackend backend = 0; (int)backend < round % 4; backend++)
            g_ptr_array_add(records, made_up_record(answer->plan, backend, repeats,
                                                    seconds * g_rand_double_range(rand, 1, 30)));
        for (TcxChart chart = 0; chart < TCX_N_CHARTS; chart++) {
            g_autoptr(TcxScene) scene = tcx_chart_scene(
                chart, records, 200 + g_rand_int_range(rand, 0, round % 3 ? 30 : 300),
                g_rand_int_range(rand, 132, 300), tcx_theme(round % 2));

            scenes_check_legible(scene);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    files_add_test("/figures/no-label-overlaps-in-any-chart", test_charts_are_legible);
    g_test_add_func("/figures/search-curve-is-legible", test_search_curve_is_legible);
    return g_test_run();
}
