/* The GTK application. */
#pragma once

#include <gio/gio.h>

/* Connects to the display, if there is one. */
gboolean tcx_application_find_display(void);

/* With its resources, style and shortcuts, but no window yet. */
GApplication *tcx_application_new(void);

/* Shows the window, on `path` unless that is NULL, until it is closed. Fails at once if the file
 * cannot be read; a fault in its text is shown in the window. */
gboolean tcx_application_run(const char *path, GError **error);
