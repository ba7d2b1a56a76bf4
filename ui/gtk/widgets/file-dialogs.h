/* File choosers. Their GTK interface changes in 4.10, so it is used only here. */
#pragma once

#include <gtk/gtk.h>

/* Called only if a file was chosen and the asking widget is still in its window. */
typedef void (*TcxFileFunc)(GtkWidget *asker, const char *path);

/* `extension` may be several, with spaces between them. */
void tcx_choose_file_to_open(GtkWidget *asker, const char *title, const char *extension,
                             TcxFileFunc func);

/* Suggests `stem`.`extension`, and adds the extension to a name typed without one. */
void tcx_choose_file_to_save(GtkWidget *asker, const char *title, const char *stem,
                             const char *extension, TcxFileFunc func);
