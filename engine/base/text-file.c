#include "engine/base/text-file.h"

#include <errno.h>
#include <glib/gstdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BUFFER_BYTES 16384

static gboolean read_bytes(const char *path, const char *name, int most_mib, GString *text,
                           GError **error)
{
    const gsize most = (gsize)most_mib << 20;
    FILE *file = g_fopen(path, "rbe");
    char buffer[BUFFER_BYTES];
    gsize length = 0;

    if (!file)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s: %s", name, g_strerror(errno));
    while ((length = fread(buffer, 1, sizeof buffer, file)) > 0 && text->len + length <= most)
        g_string_append_len(text, buffer, (gssize)length);

    const int cause = ferror(file) ? errno : 0;

    fclose(file);
    if (cause != 0)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s: %s", name, g_strerror(cause));
    return length == 0 ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "%s is over %d MiB, the limit for a file of its kind", name, most_mib);
}

static int line_of(const char *text, const char *place)
{
    int line = 1;

    for (const char *c = text; c < place; c++)
        line += *c == '\n';
    return line;
}

char *tcx_read_text(const char *path, int most_mib, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *invalid = NULL;

    if (!read_bytes(path, name, most_mib, text, error))
        return NULL;
    if (!g_utf8_validate_len(text->str, text->len, &invalid)) {
        tcx_fail(error, TCX_ERROR_BAD_INPUT,
                 "%s, line %d: this is not UTF-8 text; save the file as UTF-8", name,
                 line_of(text->str, invalid));
        return NULL;
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_string_free(g_steal_pointer(&text), FALSE);
}

gboolean tcx_is_json_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower, ".json");
}
