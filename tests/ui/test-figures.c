/* Figures: what their files hold, and that their text stays legible. */
#include "tests/support/files.h"
#include "tests/support/problems.h"
#include "tests/support/scenes.h"
#include "ui/figures/charts.h"
#include "ui/figures/export.h"
#include "ui/figures/graph-figure.h"
#include "ui/figures/search-curve.h"

#include <cgraph.h>

static TcxAnswer *solve(TcxProblem *problem, TcxMoves rule)
{
    return problems_solve(problem, rule, TCX_OBJECTIVE_MEMORY,
                          &(TcxSearch){.n_ranked = TCX_EXPORT_ORDERS});
}

static TcxAnswer *solve_tucker3(void)
{
    g_autoptr(TcxProblem) problem =
        problems_from_einsum("ip,jq,kr,pqr->ijk", "i=5,j=60,k=7,p=8,q=9,r=10");

    return solve(problem, TCX_MOVES_INDEX);
}

/* Writes each group's class and each text on a line of its own. */
static void on_element(GMarkupParseContext *context, const char *element, const char **names,
                       const char **values, gpointer outline, GError **error)
{
    if (g_str_equal(element, "g"))
        g_string_append_printf(outline, "[%s]\n", values[0]);
}

static void on_text(GMarkupParseContext *context, const char *text, gsize length, gpointer outline,
                    GError **error)
{
    if (g_str_equal(g_markup_parse_context_get_element(context), "text"))
        g_string_append_printf(outline, "%.*s\n", (int)length, text);
}

static char *svg_outline(const TcxAnswer *answer, const TcxOrder *selected)
{
    static const GMarkupParser parser = {.start_element = on_element, .text = on_text};
    GString *outline = g_string_new("\n");
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, outline, NULL);

    g_assert_true(tcx_export_graph(answer, selected, "g.svg", NULL));

    g_autofree char *svg = files_read("g.svg");

    g_assert_true(g_markup_parse_context_parse(context, svg, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    return g_string_free(outline, FALSE);
}

static guint count_of(const char *text, const char *part)
{
    g_auto(GStrv) pieces = g_strsplit(text, part, -1);

    return g_strv_length(pieces) - 1;
}

static void test_svg_structure(void)
{
    g_autoptr(TcxAnswer) answer = solve_tucker3();
    g_autofree char *best = svg_outline(answer, NULL);
    g_autofree char *worst = svg_outline(answer, tcx_answer_order(answer, 5));

    g_assert_cmpuint(count_of(best, "[state"), ==, 8);
    g_assert_cmpuint(count_of(best, "[state best]"), ==, 4);
    g_assert_cmpuint(count_of(best, "[move"), ==, 12);
    g_assert_cmpuint(count_of(best, "[move best]"), ==, 3);
    assert_contains(best, "[move best]\np (450)\n");
    assert_contains(best, "[state best]\nq r\njq kr iqr\n450\n");
    assert_contains(best, "[move]\np (3,864)\n");
    assert_contains(worst, "[move selected]\np (8,160)\n");
}

static void test_names_stay_text(void)
{
    g_autoptr(TcxProblem) problem =
        problems_from_einsum("<&,&\\,\\ж,ж'->'<", "<=2,&=3,\\=4,ж=5,'=6");
    g_autoptr(TcxAnswer) answer = solve(problem, TCX_MOVES_INDEX);
    g_autofree char *outline = svg_outline(answer, NULL);

    assert_contains(outline, "\n<& &\\ \\ж ж'\n");
    g_assert_true(tcx_export_graph(answer, NULL, "g.dot", NULL));

    g_autofree char *text = files_read("g.dot");
    Agraph_t *dot = agmemread(text);

    g_assert_cmpint(agnnodes(dot), ==, 8);
    g_assert_cmpint(agnedges(dot), ==, 12);
    assert_contains(agget(agfstnode(dot), "label"), "<&amp; &amp;\\\\ \\\\ж ж'");
    agclose(dot);
}

static void test_pdf_and_png(void)
{
    g_autoptr(TcxAnswer) answer = solve_tucker3();

    g_assert_true(tcx_export_graph(answer, NULL, "g.pdf", NULL));
    g_assert_true(tcx_export_graph(answer, NULL, "g.PNG", NULL));

    g_autofree char *pdf = files_read("g.pdf");
    cairo_surface_t *png = cairo_image_surface_create_from_png("g.PNG");
    const guint32 *pixels = (gconstpointer)cairo_image_surface_get_data(png);
    const int count = cairo_image_surface_get_width(png) * cairo_image_surface_get_height(png);
    int highlighted = 0;

    g_assert_true(g_str_has_prefix(pdf, "%PDF-"));
    for (int i = 0; i < count; i++)
        highlighted += ((pixels[i] ^ tcx_theme(FALSE)->best) & 0xffffff) == 0;
    g_assert_cmpint(highlighted, >, 1000);
    cairo_surface_destroy(png);
}

static void test_large_graph_is_partial(void)
{
    g_autofree char *text = problems_tucker_text(11);
    g_autoptr(TcxProblem) problem = problems_parse(text);
    g_autoptr(TcxAnswer) answer = solve(problem, TCX_MOVES_INDEX);
    g_autofree char *outline = svg_outline(answer, NULL);

    assert_contains(outline, "Partial view: the 20 best orders");
    assert_contains(outline, "of 2,048 states");
    g_assert_cmpuint(count_of(outline, "[move best]"), ==, 11);
}

static void test_examples_are_legible(void)
{
    g_autofree char *folder = files_source_path("data/examples");
    g_autoptr(GDir) examples = g_dir_open(folder, 0, NULL);
    int count = 0;

    for (const char *name; (name = g_dir_read_name(examples)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = files_read(path);
        g_autoptr(TcxProblem) problem = problems_parse(text);

        /* The lattice has no graph. */
        for (TcxMoves rule = 0; rule < TCX_N_MOVES && !g_str_equal(name, "lattice.tcn"); rule++) {
            g_autoptr(TcxAnswer) answer = solve(problem, rule);
            g_autoptr(TcxGraphLayout) layout = tcx_graph_layout_new(answer, NULL);
            g_auto(TcxCaptions) captions = {0};

            tcx_captions_init(&captions, answer,
                              tcx_answer_order(answer, (int)answer->orders->len - 1));

            g_autoptr(TcxScene) scene = tcx_graph_figure(answer, &captions, layout);

            g_assert_cmpuint(layout->moves->len, ==, answer->graph->moves->len);
            scenes_check_legible(scene);
        }
    }
    g_assert_cmpint(count, ==, 11);
}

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

static void test_tooltips(void)
{
    g_autoptr(TcxAnswer) answer = solve_tucker3();
    g_autoptr(TcxGraphLayout) layout = tcx_graph_layout_new(answer, NULL);
    g_auto(TcxCaptions) captions = {0};

    tcx_captions_init(&captions, answer, NULL);

    g_autoptr(TcxScene) scene = tcx_graph_scene(&captions, layout, tcx_theme(FALSE));
    const TcxRect label = g_array_index(layout->moves, TcxMovePlace, 0).label;
    const TcxRect state = g_array_index(layout->states, TcxStatePlace, 1).box;
    const char *on_label = tcx_scene_tooltip_at(scene, (TcxPoint){label.x + 9, label.y + 9}, 2);
    const char *on_state = tcx_scene_tooltip_at(scene, (TcxPoint){state.x + 9, state.y + 9}, 2);

    assert_contains(on_label, "5 × 9 × 10 × 8 = 3,600 multiply-adds");
    assert_contains(on_state, "(i,q,r): 5 × 9 × 10 = 450 elements");
    g_assert_null(tcx_scene_tooltip_at(scene, (TcxPoint){1, 1}, 2));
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
        for (gsize k = 1; k < tcx_program_n_timings(record->program); k++)
            g_array_append_val(record->timings, step);
    }
    record->measured_bytes = (gint64)(0.9 * record->program->bytes.total.value);
    return record;
}

static void test_charts_are_legible(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(10);

    for (int round = 0; round < 600; round++) {
        g_autoptr(TcxProblem) problem = problems_random(rand, 5, 300);
        g_autoptr(TcxAnswer) answer = solve(problem, TCX_MOVES_INDEX);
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
    files_add_test("/figures/svg-has-classes-and-real-text", test_svg_structure);
    files_add_test("/figures/names-stay-text-in-svg-and-dot", test_names_stay_text);
    files_add_test("/figures/pdf-and-png-are-drawn", test_pdf_and_png);
    files_add_test("/figures/large-graph-says-it-is-partial", test_large_graph_is_partial);
    files_add_test("/figures/no-label-overlaps-in-any-example", test_examples_are_legible);
    files_add_test("/figures/tooltips-give-the-arithmetic", test_tooltips);
    files_add_test("/figures/no-label-overlaps-in-any-chart", test_charts_are_legible);
    g_test_add_func("/figures/search-curve-is-legible", test_search_curve_is_legible);
    return g_test_run();
}
