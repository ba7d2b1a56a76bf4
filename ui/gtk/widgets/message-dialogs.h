/* Dialogs that ask or tell. Their GTK interface changes in 4.10, so it is used only here. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
    TCX_UNSAVED_CANCEL,
    TCX_UNSAVED_DISCARD,
    TCX_UNSAVED_SAVE,
} TcxUnsavedChoice;

typedef void (*TcxUnsavedFunc)(GtkWindow *parent, TcxUnsavedChoice choice);

void tcx_ask_about_unsaved(GtkWindow *parent, const char *title, TcxUnsavedFunc func);
/* `what` is "Result" or "Comparison". */
void tcx_ask_about_unsaved_work(GtkWindow *parent, const char *what, TcxUnsavedFunc func);
/* To stop is TCX_UNSAVED_DISCARD. */
void tcx_ask_about_stopping(GtkWindow *parent, TcxUnsavedFunc func);
/* Answers TCX_UNSAVED_SAVE or TCX_UNSAVED_CANCEL. */
void tcx_ask_about_overwriting(GtkWindow *parent, const char *title, TcxUnsavedFunc func);
/* TCX_UNSAVED_SAVE is to restore, and TCX_UNSAVED_CANCEL to ask again at the next start. */
void tcx_ask_about_restoring(GtkWindow *parent, const char *title, GDateTime *time,
                             TcxUnsavedFunc func);
void tcx_show_error(GtkWindow *parent, const char *heading, const GError *error);
void tcx_show_about(GtkWindow *parent);
