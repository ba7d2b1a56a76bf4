#include "ui/figures/scene.h"

#include <math.h>

#define MAX_PARAGRAPH_LINES 4

static void clear_item(gpointer data)
{
    TcxItem *item = data;

    g_free(item->points);
    g_free(item->text);
    g_clear_object(&item->layout);
}

static void clear_group(gpointer group)
{
    g_free(((TcxGroup *)group)->classes);
    g_free(((TcxGroup *)group)->tooltip);
}

TcxScene *tcx_scene_new(double width, double height, const TcxTheme *theme)
{
    TcxScene *scene = g_new(TcxScene, 1);

    *scene = (TcxScene){
        .width = width,
        .height = height,
        .theme = theme,
        .items = g_array_new(FALSE, FALSE, sizeof(TcxItem)),
        .groups = g_array_new(FALSE, FALSE, sizeof(TcxGroup)),
        .open_group = -1,
    };
    g_array_set_clear_func(scene->items, clear_item);
    g_array_set_clear_func(scene->groups, clear_group);
    return scene;
}

void tcx_scene_free(TcxScene *scene)
{
    g_array_unref(scene->items);
    g_array_unref(scene->groups);
    g_free(scene);
}

void tcx_scene_begin_group(TcxScene *scene, const char *classes, char *tooltip)
{
    TcxGroup group = {g_strdup(classes), tooltip};

    scene->open_group = (int)scene->groups->len;
    g_array_append_val(scene->groups, group);
}

void tcx_scene_end_group(TcxScene *scene)
{
    scene->open_group = -1;
}

static void add(TcxScene *scene, TcxItem item)
{
    item.group = scene->open_group;
    item.bounds.x += scene->origin.x;
    item.bounds.y += scene->origin.y;
    for (int i = 0; i < item.n_points; i++) {
        item.points[i].x += scene->origin.x;
        item.points[i].y += scene->origin.y;
    }
    g_array_append_val(scene->items, item);
}

void tcx_scene_add_box(TcxScene *scene, TcxRect box, double radius, TcxStyle style)
{
    add(scene, (TcxItem){.kind = TCX_ITEM_BOX, .style = style, .bounds = box, .radius = radius});
}

void tcx_scene_add_path(TcxScene *scene, TcxItemKind kind, const TcxPoint *points, int n_points,
                        TcxStyle style)
{
    TcxPoint low = points[0];
    TcxPoint high = points[0];

    for (int i = 1; i < n_points; i++) {
        low = (TcxPoint){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (TcxPoint){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    add(scene, (TcxItem){
                   .kind = kind,
                   .style = style,
                   .bounds = {low.x, low.y, high.x - low.x, high.y - low.y},
                   .points = g_memdup2(points, n_points * sizeof *points),
                   .n_points = n_points,
               });
}

void tcx_scene_add_line(TcxScene *scene, TcxPoint from, TcxPoint to, TcxStyle style)
{
    tcx_scene_add_path(scene, TCX_ITEM_LINE, (TcxPoint[]){from, to}, 2, style);
}

double tcx_scene_add_text(TcxScene *scene, const char *text, TcxPoint at, TcxAnchor anchor,
                          TcxFont font, TcxColour colour)
{
    PangoLayout *layout = tcx_text_layout(text, font);
    int units = 0;

    pango_layout_get_size(layout, &units, NULL);

    const double width = pango_units_to_double(units);

    add(scene, (TcxItem){
                   .kind = TCX_ITEM_TEXT,
                   .style.fill = colour,
                   .bounds = {at.x - width * anchor / 2, at.y - font.size / 2, width, font.size},
                   .text = g_strdup(text),
                   .font = font,
                   .anchor = anchor,
                   .layout = layout,
               });
    return width;
}

double tcx_scene_add_paragraph(TcxScene *scene, const char *text, TcxPoint at, double width,
                               TcxAnchor anchor, TcxFont font, TcxColour colour)
{
    g_auto(GStrv) lines = tcx_text_wrap(text, font, width, MAX_PARAGRAPH_LINES);
    const double step = tcx_font_line_height(font);

    for (guint i = 0; lines[i]; i++)
        tcx_scene_add_text(scene, lines[i], (TcxPoint){at.x, at.y + (i + 0.5) * step}, anchor, font,
                           colour);
    return g_strv_length(lines) * step;
}

static gboolean curve_is_near(const TcxItem *item, TcxPoint point, double reach)
{
    for (int first = 0; first + 3 < item->n_points; first += 3) {
        const TcxPoint *p = item->points + first;
        const int samples = 2 + (int)MIN(hypot(p[3].x - p[0].x, p[3].y - p[0].y) / reach, 1000);

        for (int i = 0; i <= samples; i++) {
            const double t = (double)i / samples;
            const double s = 1 - t;
            const double weights[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
            TcxPoint on = {0, 0};

            for (int k = 0; k < 4; k++)
                on = (TcxPoint){on.x + weights[k] * p[k].x, on.y + weights[k] * p[k].y};
            if (hypot(on.x - point.x, on.y - point.y) <= reach)
                return TRUE;
        }
    }
    return FALSE;
}

const char *tcx_scene_tooltip_at(const TcxScene *scene, TcxPoint point, double reach)
{
    const TcxRect around = tcx_rect_grow((TcxRect){point.x, point.y, 0, 0}, reach);
    const char *of_curve = NULL;

    for (guint i = scene->items->len; i-- > 0;) {
        const TcxItem *item = tcx_scene_item(scene, i);

        if (item->group < 0 || !tcx_rects_overlap(item->bounds, around))
            continue;

        const char *tooltip = g_array_index(scene->groups, TcxGroup, item->group).tooltip;

        if (item->kind == TCX_ITEM_BOX || item->kind == TCX_ITEM_TEXT)
            return tooltip;
        if (!of_curve && item->kind == TCX_ITEM_CURVE && curve_is_near(item, point, reach))
            of_curve = tooltip;
    }
    return of_curve;
}
