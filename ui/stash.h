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
} TcxStash;

/* With no edits yet. */
TcxStash *tcx_stash_new(const char *title, const char *path, const char *saved_text,
                        GError **error);

/* The newest that no window holds, or NULL. */
TcxStash *tcx_stash_find_left(void);

gboolean tcx_stash_put(TcxStash *stash, const char *text, GError **error);
char *tcx_stash_get(const TcxStash *stash, GError **error);

/* When the edits were last put. */
GDateTime *tcx_stash_get_time(const TcxStash *stash);

/* Frees it, and leaves its files for the next start. */
void tcx_stash_leave(TcxStash *stash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxStash, tcx_stash_leave)

/* Frees it, and removes its files. */
void tcx_stash_discard(TcxStash *stash);
