#include "ui/figures/graph-figure.h"

#include "ui/report/describe.h"
#include "ui/report/standing.h"

#include <math.h>

#define CORNER 7.0
#define BOLD_LINE 2.2
#define ARROW_HALF_WIDTH 3.4
#define FIGURE_MARGIN 6.0
#define LEAST_FIGURE_WIDTH 420.0

#define FONT_LEGEND ((TcxFont){11, FALSE, FALSE})
#define LEGEND_ROW 18.0
#define LEGEND_GAP 16.0
#define SAMPLE_WIDTH 30.0

typedef struct {
    TcxScene *scene;
    const TcxCaptions *captions;
    const TcxGraphLayout *layout;
    TcxCount smallest; /* of the states that hold intermediates */
    TcxCount largest;
} Figure;

static gboolean holds_intermediates(const TcxGraph *graph, int state)
{
    return state != TCX_START && state != graph->goal;
}

static Figure figure_on(TcxScene *scene, const TcxCaptions *captions, const TcxGraphLayout *layout)
{
    Figure figure = {scene, captions, layout, tcx_count(0), tcx_count(0)};

    for (guint i = 0; i < layout->states->len; i++) {
        const int state = g_array_index(layout->states, TcxStatePlace, i).state;
        const TcxCount alive = tcx_graph_state(captions->graph, state)->alive;

        if (!holds_intermediates(captions->graph, state) || alive.value == 0)
            continue;
        if (figure.smallest.value == 0 || tcx_count_compare(alive, figure.smallest) < 0)
            figure.smallest = alive;
        figure.largest = tcx_count_max(figure.largest, alive);
    }
    return figure;
}

static TcxColour state_fill(const Figure *figure, int state)
{
    const TcxTheme *theme = figure->scene->theme;
    const TcxCount alive = tcx_graph_state(figure->captions->graph, state)->alive;
    const double low = tcx_count_log2(figure->smallest);
    const double range = tcx_count_log2(figure->largest) - low;

    if (!holds_intermediates(figure->captions->graph, state))
        return theme->plain_fill;
    return tcx_colour_mix(theme->small_fill, theme->large_fill,
                          alive.value > 0 && range > 0 ? (tcx_count_log2(alive) - low) / range : 0);
}

typedef enum {
    MARK_NONE,
    MARK_SELECTED,
    MARK_BEST,
    N_MARKS,
} Mark;

static Mark mark_of(gboolean best, gboolean selected)
{
    if (best)
        return MARK_BEST;
    return selected ? MARK_SELECTED : MARK_NONE;
}

static TcxStyle line_style(const TcxTheme *theme, Mark mark)
{
    const TcxColour colours[] = {theme->line, theme->selected, theme->best};

    return (TcxStyle){TCX_NO_COLOUR, colours[mark], mark == MARK_NONE ? 1 : BOLD_LINE,
                      mark == MARK_BEST};
}

static void add_lines(TcxScene *scene, const char *const *lines, TcxPoint *pen, TcxFont font,
                      TcxColour colour)
{
    const double step = tcx_font_line_height(font);

    for (; *lines; lines++, pen->y += step)
        tcx_scene_add_text(scene, *lines, (TcxPoint){pen->x, pen->y + step / 2}, TCX_ANCHOR_MIDDLE,
                           font, colour);
}

static void add_state(const Figure *figure, const TcxStatePlace *place)
{
    static const char *const classes[] = {"state", "state selected", "state best"};
    const TcxCaptions *captions = figure->captions;
    TcxScene *scene = figure->scene;
    const TcxTheme *theme = scene->theme;
    const TcxRect box = place->box;
    const Mark mark =
        mark_of(tcx_order_has_state(captions->graph, captions->best, place->state),
                tcx_order_has_state(captions->graph, captions->selected, place->state));
    TcxStyle style = line_style(theme, mark);
    TcxPoint pen = {box.x + box.width / 2, box.y + TCX_STATE_PADDING / 2};

    style.fill = state_fill(figure, place->state);
    style.dashed = FALSE;
    tcx_scene_begin_group(scene, classes[mark], tcx_caption_state_tooltip(captions, place->state));
    tcx_scene_add_box(scene, box, CORNER, style);
    add_lines(scene, (const char *const *)place->remaining, &pen, TCX_FONT_REMAINING, theme->text);

    pen.y += TCX_STATE_PADDING / 2;
    tcx_scene_add_line(
        scene, (TcxPoint){box.x + TCX_STATE_PADDING, pen.y},
        (TcxPoint){box.x + box.width - TCX_STATE_PADDING, pen.y},
        (TcxStyle){.stroke = tcx_colour_mix(style.fill, theme->text, 0.2), .line_width = 0.8});
    pen.y += TCX_STATE_PADDING / 2;

    add_lines(scene, (const char *const *)place->factors, &pen, TCX_FONT_FACTORS, theme->text);
    add_lines(scene, (const char *[]){place->size, NULL}, &pen, TCX_FONT_SIZE, theme->dim_text);
    tcx_scene_end_group(scene);
}

static void add_arrowhead(TcxScene *scene, TcxPoint base, TcxPoint tip, TcxColour colour)
{
    const double angle = atan2(tip.y - base.y, tip.x - base.x);
    const TcxPoint side = {-sin(angle) * ARROW_HALF_WIDTH, cos(angle) * ARROW_HALF_WIDTH};
    const TcxPoint corners[] = {
        tip, {base.x + side.x, base.y + side.y}, {base.x - side.x, base.y - side.y}};

    tcx_scene_add_path(scene, TCX_ITEM_LINE, corners, 3, (TcxStyle){.fill = colour});
}

static void add_move(const Figure *figure, const TcxMovePlace *place, Mark mark)
{
    static const char *const classes[] = {"move", "move selected", "move best"};
    const TcxCaptions *captions = figure->captions;
    TcxScene *scene = figure->scene;
    const TcxStyle style = line_style(scene->theme, mark);
    const GArray *last = place->curves[1];
    const TcxRect box = place->label;
    g_autofree char *label = tcx_caption_move(captions->graph, place->move,
                                              tcx_caption_cumulative(captions, place->move));

    tcx_scene_begin_group(scene, classes[mark], tcx_caption_move_tooltip(captions, place->move));
    for (int half = 0; half < 2; half++)
        tcx_scene_add_path(scene, TCX_ITEM_CURVE, &g_array_index(place->curves[half], TcxPoint, 0),
                           (int)place->curves[half]->len, style);
    add_arrowhead(scene, g_array_index(last, TcxPoint, last->len - 1), place->tip, style.stroke);
    tcx_scene_add_text(scene, label, (TcxPoint){box.x + box.width / 2, box.y + box.height / 2},
                       TCX_ANCHOR_MIDDLE, TCX_FONT_MOVE(mark != MARK_NONE),
                       mark == MARK_NONE ? scene->theme->dim_text : style.stroke);
    tcx_scene_end_group(scene);
}

static void add_graph(const Figure *figure)
{
    const TcxCaptions *captions = figure->captions;
    const TcxGraphLayout *layout = figure->layout;

    for (Mark layer = 0; layer < N_MARKS; layer++) {
        for (guint i = 0; i < layout->moves->len; i++) {
            const TcxMovePlace *place = &g_array_index(layout->moves, TcxMovePlace, i);

            if (layer == mark_of(tcx_order_has_move(captions->best, place->move),
                                 tcx_order_has_move(captions->selected, place->move)))
                add_move(figure, place, layer);
        }
    }
    for (guint i = 0; i < layout->states->len; i++)
        add_state(figure, &g_array_index(layout->states, TcxStatePlace, i));
}

/* Entries flow in rows. */
typedef struct {
    TcxScene *scene;
    double width;
    TcxPoint pen; /* at the top of the row */
} Legend;

/* Leaves room for a sample before the text, and returns the left middle of that room. */
static TcxPoint add_entry(Legend *legend, gboolean with_sample, const char *text)
{
    const double indent = with_sample ? SAMPLE_WIDTH + 6 : 0;
    const double width = indent + tcx_text_width(text, FONT_LEGEND);
    const double line = tcx_font_line_height(FONT_LEGEND);

    if (legend->pen.x > 0 && legend->pen.x + width > legend->width)
        legend->pen = (TcxPoint){0, legend->pen.y + LEGEND_ROW};

    const TcxPoint sample = {legend->pen.x, legend->pen.y + LEGEND_ROW / 2};

    legend->pen.y += tcx_scene_add_paragraph(legend->scene, text,
                                             (TcxPoint){sample.x + indent, sample.y - line / 2},
                                             legend->width - indent + 1, TCX_ANCHOR_START,
                                             FONT_LEGEND, legend->scene->theme->dim_text) -
                     line;
    legend->pen.x += width + LEGEND_GAP;
    return sample;
}

static void add_line_entry(Legend *legend, Mark mark, const char *text)
{
    const TcxPoint at = add_entry(legend, TRUE, text);

    tcx_scene_add_line(legend->scene, at, (TcxPoint){at.x + SAMPLE_WIDTH, at.y},
                       line_style(legend->scene->theme, mark));
}

static void add_fill_entry(Legend *legend, const Figure *figure)
{
    const TcxTheme *theme = legend->scene->theme;
    const int shades = tcx_count_compare(figure->smallest, figure->largest) == 0 ? 1 : 3;
    g_autofree char *low = tcx_count_format(figure->smallest);
    g_autofree char *high = tcx_count_format(figure->largest);
    g_autofree char *text = shades == 1
                                ? g_strdup_printf("intermediates: %s elements", low)
                                : g_strdup_printf("intermediates: %s to %s elements", low, high);
    const TcxPoint at = add_entry(legend, TRUE, text);

    for (int i = 0; i < shades; i++)
        tcx_scene_add_box(
            legend->scene,
            (TcxRect){at.x + i * SAMPLE_WIDTH / shades, at.y - 5, SAMPLE_WIDTH / shades, 10}, 0,
            (TcxStyle){tcx_colour_mix(theme->small_fill, theme->large_fill, i / 2.0), theme->line,
                       0.5, FALSE});
}

/* Returns its height. */
static double add_legend(const Figure *figure, double width)
{
    const TcxCaptions *captions = figure->captions;
    Legend legend = {figure->scene, width, {0, 0}};
    g_autofree char *move =
        g_strdup_printf("move: what it sums (%s so far)", tcx_objective_noun(captions->objective));

    tcx_scene_begin_group(figure->scene, "legend", NULL);
    add_line_entry(&legend, MARK_BEST, "best order");
    if (captions->selected) {
        g_autoptr(TcxPlan) plan =
            tcx_plan_from_order(captions->graph, captions->selected, captions->objective);
        g_autofree char *order = tcx_describe_order(plan);
        g_autofree char *selected = g_strconcat("selected order: ", order, NULL);

        add_line_entry(&legend, MARK_SELECTED, selected);
    }
    add_line_entry(&legend, MARK_NONE, move);
    if (figure->largest.value > 0)
        add_fill_entry(&legend, figure);
    add_entry(&legend, FALSE, "box: indices left to sum, factors, elements held");
    if (figure->layout->shown_orders > 0) {
        g_autofree char *states = tcx_count_format(tcx_count(captions->graph->states->len));
        g_autofree char *partial =
            g_strdup_printf("Partial view: the %d best orders, through %u of %s states",
                            figure->layout->shown_orders, figure->layout->states->len, states);

        add_entry(&legend, FALSE, partial);
    }
    tcx_scene_end_group(figure->scene);
    return legend.pen.y + LEGEND_ROW;
}

TcxScene *tcx_graph_scene(const TcxCaptions *captions, const TcxGraphLayout *layout,
                          const TcxTheme *theme)
{
    const Figure figure =
        figure_on(tcx_scene_new(layout->width, layout->height, theme), captions, layout);

    add_graph(&figure);
    return figure.scene;
}

TcxScene *tcx_graph_legend_scene(const TcxCaptions *captions, const TcxGraphLayout *layout,
                                 const TcxTheme *theme, double width)
{
    const Figure figure = figure_on(tcx_scene_new(width, 0, theme), captions, layout);

    figure.scene->height = add_legend(&figure, width);
    return figure.scene;
}

TcxScene *tcx_graph_figure(const TcxAnswer *answer, const TcxCaptions *captions,
                           const TcxGraphLayout *layout)
{
    const TcxTheme *theme = tcx_theme(FALSE);
    TcxScene *scene = tcx_scene_new(MAX(layout->width, LEAST_FIGURE_WIDTH), 0, theme);
    const Figure figure = figure_on(scene, captions, layout);
    const double width = scene->width - 2 * FIGURE_MARGIN;
    g_autofree char *order = tcx_describe_order(answer->plan);
    g_autofree char *title =
        g_strconcat(answer->plan->exact ? "Best order: " : "Best found: ", order, NULL);
    g_autofree char *standing = tcx_describe_standing(answer);
    TcxPoint pen = {FIGURE_MARGIN, FIGURE_MARGIN};

    pen.y += tcx_scene_add_paragraph(scene, title, pen, width, TCX_ANCHOR_START,
                                     (TcxFont){15, TRUE, FALSE}, theme->text);
    pen.y += tcx_scene_add_paragraph(scene, standing, pen, width, TCX_ANCHOR_START, FONT_LEGEND,
                                     theme->dim_text);

    scene->origin = (TcxPoint){(scene->width - layout->width) / 2, pen.y + FIGURE_MARGIN};
    add_graph(&figure);

    scene->origin = (TcxPoint){FIGURE_MARGIN, scene->origin.y + layout->height + FIGURE_MARGIN};
    scene->height = scene->origin.y + add_legend(&figure, width) + FIGURE_MARGIN / 2;
    return scene;
}
