#include "ui/report/json-parts.h"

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

GString *tcx_json_append_text(GString *text, JsonObject *object)
{
    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);

    json_node_take_object(node, object);

    g_autofree char *written = json_to_string(node, FALSE);
    return g_string_append(text, written);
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
