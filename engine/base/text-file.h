/* Reads a text file of a bounded size. */
#pragma once

#include "engine/base/error.h"

/* UTF-8, without a byte order mark. A pipe is read too, as far as the bound. Errors begin with the
 * file's name. */
char *tcx_read_text(const char *path, int most_mib, GError **error);

/* Whether the name ends in .json, in either case. */
gboolean tcx_is_json_name(const char *path);
