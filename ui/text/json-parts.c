#include "ui/text/json-parts.h"

#include <math.h>

void tcx_json_set_count(JsonObject *object, const char *key, TcxCount count)
{
    const double value = tcx_count_to_double(count);

    if (value < 0x1p53) {
        json_object_set_int_member(object, key, (gint64)value);
    } else if (isfinite(value)) {
        json_object_set_double_member(object, key, value);
    } else {
        json_object_set_null_member(object, key);
        if (!json_object_has_member(object, "log2"))
            json_object_set_object_member(object, "log2", json_object_new());
        json_object_set_double_member(json_object_get_object_member(object, "log2"), key,
                                      tcx_count_log2(count));
    }
}

JsonArray *tcx_json_add_array(JsonObject *object, const char *key)
{
    JsonArray *array = json_array_new();

    json_object_set_array_member(object, key, array);
    return array;
}

JsonObject *tcx_json_add_object(JsonObject *object, const char *key)
{
    JsonObject *member = json_object_new();

    json_object_set_object_member(object, key, member);
    return member;
}

JsonObject *tcx_json_append_object(JsonArray *array)
{
    JsonObject *element = json_object_new();

    json_array_add_object_element(array, element);
    return element;
}

/* json-glib 1.6 writes 1e+20 as "1e+20.0", which is not JSON. */
static GString *append_mended(GString *text, const char *json)
{
    gboolean quoted = FALSE;

    for (const char *c = json; *c; c++) {
        const gsize exponent = !quoted && *c == 'e' ? 1 + strspn(c + 1, "+-0123456789") : 0;

        if (exponent && strncmp(c + exponent, ".0", 2) == 0) {
            g_string_append_len(text, c, (gssize)exponent);
            c += exponent + 1;
            continue;
        }
        quoted ^= *c == '"';
        if (*c == '\\')
            g_string_append_c(text, *c++);
        g_string_append_c(text, *c);
    }
    return text;
}

GString *tcx_json_append_text(GString *text, JsonObject *object)
{
    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);

    json_node_take_object(node, object);

    g_autofree char *written = json_to_string(node, FALSE);
    return append_mended(text, written);
}

char *tcx_json_finish(JsonObject *object)
{
    return g_string_free(g_string_append_c(tcx_json_append_text(g_string_new(NULL), object), '\n'),
                         FALSE);
}

void tcx_json_set_number(JsonObject *object, const char *key, double number)
{
    if (isfinite(number))
        json_object_set_double_member(object, key, number);
    else
        json_object_set_null_member(object, key);
}
