/* A copy of a window's unsaved edits, in a folder of the user's state. Its window holds a lock on
 * it, so one that can be locked was left by a crash. */
#pragma once

#include <glib.h>

typedef struct {
    char *folder;
    int lock;
    char *title;
    char *path;       /* where the document lives, or NULL */
    char *saved_text; /* what the edits began from */
} TcxAutosave;

/* With no edits yet. */
TcxAutosave *tcx_autosave_new(const char *title, const char *path, const char *saved_text,
                              GError **error);

/* The newest that no window holds, or NULL. */
TcxAutosave *tcx_autosave_find_left(void);

gboolean tcx_autosave_put(TcxAutosave *autosave, const char *text, GError **error);
char *tcx_autosave_get(const TcxAutosave *autosave, GError **error);

/* When the edits were last put. */
GDateTime *tcx_autosave_get_time(const TcxAutosave *autosave);

/* Frees it, and leaves its files for the next start. */
void tcx_autosave_leave(TcxAutosave *autosave);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxAutosave, tcx_autosave_leave)

/* Frees it, and removes its files. */
void tcx_autosave_discard(TcxAutosave *autosave);
