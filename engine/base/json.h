/* Reading and writing JSON, with Jansson. A member or element that is returned belongs to its
 * parent. */
#pragma once

#include "engine/base/count.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Errors begin with the file's name. */
json_t *tcx_read_json(const char *path, int most_mib, GError **error);

/* Past a double's range the count is null, and its logarithm goes under the same key in "log2". */
void tcx_json_set_count(json_t *object, const char *key, TcxCount count);

/* null if it is not finite. */
void tcx_json_set_number(json_t *object, const char *key, double number);

json_t *tcx_json_add_array(json_t *object, const char *key);
json_t *tcx_json_add_object(json_t *object, const char *key);
json_t *tcx_json_append_object(json_t *array);

/* These two take the object. The second returns its text and a line break. */
GString *tcx_json_append_text(GString *text, json_t *object);
char *tcx_json_finish(json_t *object);
