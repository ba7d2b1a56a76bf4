/* What the window remembers between launches: its size, the recent files and how to start MPI.
 * Losing it is harmless, so failures are silent. */
#pragma once

#include <glib.h>

/* Leaves the arguments alone if no size is remembered. */
void tcx_saved_state_get_size(int *width, int *height, gboolean *maximized);
void tcx_saved_state_set_size(int width, int height, gboolean maximized);

/* Never NULL. */
char *tcx_saved_state_get_option(const char *name);
void tcx_saved_state_set_option(const char *name, const char *value);

/* File URIs, newest first. Never NULL. */
GStrv tcx_saved_state_get_recent(void);
void tcx_saved_state_add_recent(const char *path);
