/* Reading text and JSON files of a bounded size. Errors begin with the file's name. */
#pragma once

#include "engine/base/error.h"

#include <json-glib/json-glib.h>

/* UTF-8, without a byte order mark. A pipe is read too, as far as the bound. */
char *tcx_read_text(const char *path, int most_mib, GError **error);

/* A parsed value takes some twenty times the room of a short one's text, so there may be only one
 * for every so many bytes that are allowed. */
#define TCX_JSON_BYTES_PER_VALUE 8

JsonNode *tcx_read_json(const char *path, int most_mib, GError **error);

/* Whether the name ends in .json, in either case. */
gboolean tcx_is_json_name(const char *path);
