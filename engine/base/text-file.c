#include "engine/base/text-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BUFFER_BYTES 16384

/* json-glib recurses once for each level. */
#define MAX_JSON_DEPTH 64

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

/* Returns the closing quote, or the last character if there is none. */
static char *skip_string(char *start)
{
    char *c = start;

    while (c[1] && *++c != *start)
        c += *c == '\\' && c[1];
    return c;
}

/* Moves `*c` to the number's last character, and says whether it is finite. Saved comparisons may
 * have ".0" after an exponent, as json-glib 1.6 writes it. */
static gboolean skip_number(char **c)
{
    char *end = NULL;
    const double number = g_ascii_strtod(*c, &end);

    if (strncmp(end, ".0", 2) == 0 && !g_ascii_isdigit(end[2]) && memchr(*c, 'e', end - *c))
        memset(end, ' ', 2);
    *c = end - 1;
    return isfinite(number);
}

/* Bounds what the parser would build, and refuses what it would take although it is not JSON, but
 * for strings in single quotes. Outside strings it makes any white space plain, since text that has
 * been through a web page or a mail has no-break spaces. */
static gboolean prepare_json(char *text, const char *name, gsize most_values, GError **error)
{
    gsize values = 0;
    int depth = 0;

    for (char *c = text; *c; c = g_utf8_next_char(c)) {
        const char *fault = NULL;

        if (g_unichar_isspace(g_utf8_get_char(c)))
            memset(c, *c & 0x80 ? ' ' : *c, g_utf8_next_char(c) - c);
        else if (*c == '/' || *c == '#')
            fault = "JSON has no comments";
        else if (depth == 0 && (values > 0 || (*c != '{' && *c != '[')))
            fault = "this is not JSON: it has text outside its brackets";
        else if (*c == '"' || *c == '\'')
            c = g_utf8_find_prev_char(text, skip_string(c) + 1);
        else if (g_ascii_isdigit(*c) && !skip_number(&c))
            fault = "a number is too large";
        else if ((*c == '[' || *c == '{') && ++depth > MAX_JSON_DEPTH)
            fault = "brackets may be nested only " G_STRINGIFY(MAX_JSON_DEPTH) " deep";
        else if (*c == ']' || *c == '}')
            depth--;
        else if (strchr(",[{", *c) && ++values > most_values)
            return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                            "%s has over %zu values, the limit for a file of its kind", name,
                            most_values);
        if (fault)
            return tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s, line %d: %s", name, line_of(text, c),
                            fault);
    }
    return TRUE;
}

/* json-glib turns an octal escape or half of a surrogate pair into bytes that are not UTF-8. */
static gboolean check_escapes(const char *text, const char *name, GError **error)
{
    g_autoptr(GRegex) unsound = g_regex_new(
        "\\\\(?:[\"'\\\\/bfnrt]|u(?i:d[89ab][[:xdigit:]]{2}\\\\(?-i:u)d[c-f][[:xdigit:]]{2}|"
        "(?!d[89a-f]|0000)[[:xdigit:]]{4}))(*SKIP)(*FAIL)|\\\\",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int place = 0;

    if (!g_regex_match(unsound, text, 0, &match))
        return TRUE;
    g_match_info_fetch_pos(match, 0, &place, NULL);
    return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "%s, line %d: what follows a backslash is no character in JSON", name,
                    line_of(text, text + place));
}

JsonNode *tcx_read_json(const char *path, int most_mib, GError **error)
{
    g_autofree char *text = tcx_read_text(path, most_mib, error);
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) cause = NULL;

    if (!text || !check_escapes(text, name, error) ||
        !prepare_json(text, name, ((gsize)most_mib << 20) / TCX_JSON_BYTES_PER_VALUE, error))
        return NULL;
    if (json_parser_load_from_data(parser, text, -1, &cause) && json_parser_get_root(parser))
        return json_node_copy(json_parser_get_root(parser));

    /* The message begins with a name for the text, and a colon before the line and column. */
    const char *colon = cause ? strchr(cause->message, ':') : NULL;
    g_autofree char *reason = g_utf8_make_valid(colon ? colon : ": this is not JSON", -1);

    tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s%s", name, reason);
    return NULL;
}

gboolean tcx_is_json_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower, ".json");
}
