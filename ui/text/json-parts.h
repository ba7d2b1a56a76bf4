/* Small steps in building JSON. A member or an element that is returned belongs to its parent. */
#pragma once

#include "engine/base/count.h"

#include <json-glib/json-glib.h>

/* Past a double's range the count is null, and its logarithm goes under the same key in "log2". */
void tcx_json_set_count(JsonObject *object, const char *key, TcxCount count);

JsonArray *tcx_json_add_array(JsonObject *object, const char *key);
JsonObject *tcx_json_add_object(JsonObject *object, const char *key);
JsonObject *tcx_json_append_object(JsonArray *array);

/* These two take the object. The second returns its text and a line break. */
GString *tcx_json_append_text(GString *text, JsonObject *object);
char *tcx_json_finish(JsonObject *object);

/* null if it is not finite. */
void tcx_json_set_number(JsonObject *object, const char *key, double number);
