#include "ui/figures/text.h"

/* Views are built afresh for each frame, and setting their text is most of that work. This many
 * lines are several screens' worth. */
#define MOST_KEPT 8192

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

static PangoLayout *layout_new(const char *text, TcxFont font)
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

static PangoLayout *find_layout(const char *text, TcxFont font)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
    GHashTable *kept = g_private_get(&key);
    const int size = (int)(8 * font.size);
    const char style[] = {(char)('a' + font.bold + 2 * font.mono), (char)('0' + size % 64),
                          (char)('0' + size / 64), '\0'};
    g_autofree char *name = g_strconcat(style, text, NULL);

    if (!kept) {
        kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
        g_private_set(&key, kept);
    }

    PangoLayout *layout = g_hash_table_lookup(kept, name);

    if (!layout) {
        if (g_hash_table_size(kept) >= MOST_KEPT)
            g_hash_table_remove_all(kept);
        layout = layout_new(text, font);
        g_hash_table_insert(kept, g_steal_pointer(&name), layout);
    }
    return layout;
}

PangoLayoutLine *tcx_text_line(const char *text, TcxFont font)
{
    return pango_layout_get_line_readonly(find_layout(text, font), 0);
}

double tcx_text_width(const char *text, TcxFont font)
{
    const gboolean even = font.mono && g_str_is_ascii(text);
    int width = 0;

    pango_layout_get_size(find_layout(even ? "0" : text, font), &width, NULL);
    return pango_units_to_double(width) * (even ? (double)strlen(text) : 1);
}

char *tcx_text_shorten(const char *text, TcxFont font, double width)
{
    glong length = g_utf8_strlen(text, -1);
    char *shown = g_strdup(text);

    for (double wide; length > 0 && (wide = tcx_text_width(shown, font)) > width;) {
        length = MAX((glong)((double)length * width / wide) - 1, 0);

        g_autofree char *start = g_utf8_substring(text, 0, length);

        g_free(shown);
        shown = g_strconcat(start, "…", NULL);
    }
    return shown;
}

GStrv tcx_text_wrap(const char *text, TcxFont font, double width, guint most_lines)
{
    if (!strchr(text, '\n') && (double)strlen(text) < 4 * width &&
        tcx_text_width(text, font) <= width)
        return g_strdupv((char *[]){(char *)text, NULL});

    g_autoptr(PangoLayout) layout = layout_new(text, font);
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
