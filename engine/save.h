/* Saving a file whole or not at all. */
#pragma once

#include "engine/error.h"

/* Fails early, before long work, if `path` is plainly not a place where a file can be saved. */
gboolean tcx_save_check(const char *path, GError **error);

/* Writes `head` and then `body`, which may be NULL, beside `path` and renames the file into place.
 * A link is followed, and a file that is replaced keeps its permissions. */
gboolean tcx_save(const char *path, GBytes *head, GBytes *body, GError **error);

gboolean tcx_save_text(const char *path, const char *text, GError **error);
