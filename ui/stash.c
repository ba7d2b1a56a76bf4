#include "ui/stash.h"

#include "engine/problem/tcn.h"
#include "engine/save.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define LOCK_NAME "lock"
#define ABOUT_NAME "about.ini"
#define EDITS_NAME "edits.tcn"
#define GROUP "document"

static char *root_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "tcexplorer", "unsaved", NULL);
}

static char *path_in(const char *folder, const char *name)
{
    return g_build_filename(folder, name, NULL);
}

static TcxStash *lock_folder(const char *folder)
{
    g_autofree char *path = path_in(folder, LOCK_NAME);
    g_autoptr(TcxStash) stash = g_new0(TcxStash, 1);

    stash->folder = g_strdup(folder);
    stash->lock = g_open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return stash->lock >= 0 && flock(stash->lock, LOCK_EX | LOCK_NB) == 0 ? g_steal_pointer(&stash)
                                                                          : NULL;
}

static gboolean write_about(const TcxStash *stash, GError **error)
{
    g_autoptr(GKeyFile) about = g_key_file_new();
    g_autofree char *path = path_in(stash->folder, ABOUT_NAME);
    g_autofree char *uri = stash->path ? g_filename_to_uri(stash->path, NULL, NULL) : NULL;

    g_key_file_set_string(about, GROUP, "title", stash->title);
    g_key_file_set_string(about, GROUP, "uri", uri ? uri : "");
    g_key_file_set_string(about, GROUP, "saved", stash->saved_text);

    g_autofree char *text = g_key_file_to_data(about, NULL, NULL);

    return tcx_save_text(path, text, error);
}

static char *read_string(GKeyFile *about, const char *key, const char *otherwise)
{
    char *value = g_key_file_get_string(about, GROUP, key, NULL);

    return value ? value : g_strdup(otherwise);
}

/* The edits are worth having even without it. */
static void read_about(TcxStash *stash)
{
    g_autoptr(GKeyFile) about = g_key_file_new();
    g_autofree char *path = path_in(stash->folder, ABOUT_NAME);

    g_key_file_load_from_file(about, path, G_KEY_FILE_NONE, NULL);

    g_autofree char *uri = read_string(about, "uri", "");

    stash->title = read_string(about, "title", "Untitled");
    stash->saved_text = read_string(about, "saved", "");
    stash->path = g_filename_from_uri(uri, NULL, NULL);
}

TcxStash *tcx_stash_new(const char *title, const char *path, const char *saved_text, GError **error)
{
    g_autofree char *root = root_path();
    g_autofree char *name = g_filename_display_name(root);
    g_autofree char *folder = path_in(root, "XXXXXX");
    TcxStash *stash =
        g_mkdir_with_parents(root, 0700) == 0 && g_mkdtemp(folder) ? lock_folder(folder) : NULL;

    if (!stash) {
        tcx_fail(error, TCX_ERROR_FAILED, "cannot write in %s: %s", name, g_strerror(errno));
        return NULL;
    }
    stash->title = g_strdup(title);
    stash->path = g_strdup(path);
    stash->saved_text = g_strdup(saved_text);
    if (!write_about(stash, error))
        g_clear_pointer(&stash, tcx_stash_discard);
    return stash;
}

/* In nanoseconds, or 0 if the folder has no edits. */
static gint64 time_of_edits(const char *folder)
{
    g_autofree char *path = path_in(folder, EDITS_NAME);
    GStatBuf status;

    return g_stat(path, &status) == 0 ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
                                      : 0;
}

TcxStash *tcx_stash_find_left(void)
{
    g_autofree char *root = root_path();
    g_autoptr(GDir) all = g_dir_open(root, 0, NULL);
    TcxStash *newest = NULL;

    for (const char *name; all && (name = g_dir_read_name(all));) {
        g_autofree char *folder = path_in(root, name);
        const gboolean newer = time_of_edits(folder) > (newest ? time_of_edits(newest->folder) : 0);
        TcxStash *stash = newer ? lock_folder(folder) : NULL;

        if (stash) {
            g_clear_pointer(&newest, tcx_stash_leave);
            newest = stash;
        }
    }
    if (newest)
        read_about(newest);
    return newest;
}

gboolean tcx_stash_put(TcxStash *stash, const char *text, GError **error)
{
    g_autofree char *path = path_in(stash->folder, EDITS_NAME);

    return tcx_save_text(path, text, error);
}

char *tcx_stash_get(const TcxStash *stash, GError **error)
{
    g_autofree char *path = path_in(stash->folder, EDITS_NAME);

    return tcx_tcn_read(path, error);
}

GDateTime *tcx_stash_get_time(const TcxStash *stash)
{
    return g_date_time_new_from_unix_local(time_of_edits(stash->folder) / 1000000000);
}

void tcx_stash_leave(TcxStash *stash)
{
    const int cause = errno;

    if (stash->lock >= 0)
        g_close(stash->lock, NULL);
    g_free(stash->folder);
    g_free(stash->title);
    g_free(stash->path);
    g_free(stash->saved_text);
    g_free(stash);
    errno = cause;
}

void tcx_stash_discard(TcxStash *stash)
{
    g_autoptr(GDir) files = g_dir_open(stash->folder, 0, NULL);
    g_autofree char *folder = g_strdup(stash->folder);

    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = path_in(folder, name);

        g_unlink(path);
    }
    /* NFS keeps a file in its folder for as long as it is open. */
    tcx_stash_leave(stash);
    g_rmdir(folder);
}
