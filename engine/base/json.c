#include "engine/base/json.h"

#include "engine/base/text-file.h"

#include <math.h>

/* A parsed value takes many times the room of a short one's text, so there may be only one for
 * every so many bytes that are allowed. */
#define BYTES_PER_VALUE 8

json_t *tcx_read_json(const char *path, int most_mib, GError **error)
{
    const gsize most_values = ((gsize)most_mib << 20) / BYTES_PER_VALUE;
    g_autofree char *text = tcx_read_text(path, most_mib, error);
    g_autofree char *name = g_filename_display_name(path);
    gsize values = 0;
    json_error_t cause;

    for (const char *c = text; c && *c; c++)
        values += *c == ',' || *c == '[' || *c == '{';
    if (values > most_values)
        tcx_fail(error, TCX_ERROR_BAD_INPUT,
                 "%s has over %zu values, the limit for a file of its kind", name, most_values);
    if (!text || values > most_values)
        return NULL;

    json_t *root = json_loads(text, 0, &cause);
    g_autofree char *reason = root ? NULL : g_utf8_make_valid(cause.text, -1);

    if (!root)
        tcx_fail(error, TCX_ERROR_BAD_INPUT,
                 "%s, line %d, column %d: this cannot be read as JSON: %s", name, cause.line,
                 cause.column, reason);
    return root;
}

void tcx_json_set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, isfinite(number) ? json_real(number) : json_null());
}

void tcx_json_set_count(json_t *object, const char *key, TcxCount count)
{
    const double value = tcx_count_to_double(count);

    if (value < 0x1p53)
        json_object_set_new(object, key, json_integer((json_int_t)value));
    else
        tcx_json_set_number(object, key, value);
    if (isfinite(value))
        return;

    json_t *logarithms = json_object_get(object, "log2");

    tcx_json_set_number(logarithms ? logarithms : tcx_json_add_object(object, "log2"), key,
                        tcx_count_log2(count));
}

json_t *tcx_json_add_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *tcx_json_add_object(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *tcx_json_append_object(json_t *array)
{
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

GString *tcx_json_append_text(GString *text, json_t *object)
{
    g_autofree char *written = json_dumps(object, JSON_COMPACT);

    json_decref(object);
    return g_string_append(text, written);
}

char *tcx_json_finish(json_t *object)
{
    return g_string_free(g_string_append_c(tcx_json_append_text(g_string_new(NULL), object), '\n'),
                         FALSE);
}
