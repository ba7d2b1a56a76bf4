/* What the window remembers between launches: its size and the recent files. Losing it is harmless,
 * so failures are silent. */
#pragma once

#include <glib.h>

/* Leaves the arguments alone if no size is remembered. */
void tcx_history_get_size(int *width, int *height, gboolean *maximized);
void tcx_history_set_size(int width, int height, gboolean maximized);

/* File URIs, newest first. Never NULL. */
GStrv tcx_history_get_recent(void);
void tcx_history_add_recent(const char *path);
