#include "ui/figures/text.h"

static PangoContext *thread_context(void)
{
    static GPrivate key = G_PRIVATE_INIT(g_object_unref);
    PangoContext *context = g_private_get(&key);

    if (context)
        return context;

    cairo_font_options_t *options = cairo_font_options_create();

    context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    pango_context_set_round_glyph_positions(context, FALSE);
    cairo_font_options_destroy(options);
    g_private_set(&key, context);
    return context;
}

PangoLayout *tcx_text_layout(const char *text, TcxFont font)
{
    PangoLayout *layout = pango_layout_new(thread_context());
    PangoFontDescription *description = pango_font_description_new();

    pango_font_description_set_family_static(description, font.mono ? "monospace" : "sans-serif");
    pango_font_description_set_weight(description,
                                      font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(description, font.size * PANGO_SCALE);
    pango_layout_set_font_description(layout, description);
    pango_font_description_free(description);
    /* A label that begins with a Hebrew or Arabic name still reads "name (cost)". */
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_text(layout, text, -1);
    return layout;
}

double tcx_text_width(const char *text, TcxFont font)
{
    g_autoptr(PangoLayout) layout = tcx_text_layout(text, font);
    int width = 0;

    pango_layout_get_size(layout, &width, NULL);
    return pango_units_to_double(width);
}

GStrv tcx_text_wrap(const char *text, TcxFont font, double width, guint most_lines)
{
    g_autoptr(PangoLayout) layout = tcx_text_layout(text, font);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();

    pango_layout_set_width(layout, pango_units_from_double(width));
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);

    const guint count = pango_layout_get_line_count(layout);

    for (guint i = 0; i < MIN(count, most_lines); i++) {
        const PangoLayoutLine *line = pango_layout_get_line_readonly(layout, (int)i);
        g_autofree char *piece = g_strchomp(g_strndup(text + line->start_index, line->length));
        g_autofree char *cut = g_strconcat(piece, "…", NULL);

        g_strv_builder_add(lines, i + 1 == most_lines && i + 1 < count ? cut : piece);
    }
    return g_strv_builder_end(lines);
}
