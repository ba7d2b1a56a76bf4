#include "engine/save.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

static gboolean fail(GError **error, TcxErrorCode code, const char *path, const char *reason)
{
    g_autofree char *name = g_filename_display_name(path);

    return tcx_fail(error, code, "cannot save %s: %s", name, reason);
}

static char *follow_links(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : g_strdup(path);
}

gboolean tcx_save_check(const char *path, GError **error)
{
    g_autofree char *target = follow_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    GStatBuf old;
    gboolean exists = g_stat(target, &old) == 0;

    if (exists && !S_ISREG(old.st_mode))
        return fail(error, TCX_ERROR_BAD_INPUT, path, "it is not a regular file");
    if (g_access(folder, W_OK) != 0 || (exists && g_access(target, W_OK) != 0))
        return fail(error, TCX_ERROR_BAD_INPUT, path, g_strerror(errno));
    return TRUE;
}

static gboolean write_all(int descriptor, GBytes *bytes)
{
    gsize left = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &left) : NULL;

    while (left > 0) {
        gssize written = write(descriptor, data, left);

        if (written < 0 && errno != EINTR)
            return FALSE;
        data += MAX(written, 0);
        left -= MAX(written, 0);
    }
    return TRUE;
}

/* g_file_set_contents() would need a result and its header in one buffer, and g_file_replace()
 * overwrites linked files in place. */
gboolean tcx_save(const char *path, GBytes *head, GBytes *body, GError **error)
{
    if (!tcx_save_check(path, error))
        return FALSE;

    g_autofree char *target = follow_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".tcexplorer-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    GStatBuf old;

    if (descriptor < 0)
        return fail(error, TCX_ERROR_FAILED, path, g_strerror(errno));
    if (g_stat(target, &old) == 0)
        fchmod(descriptor, old.st_mode & 0777);

    int cause = 0;

    if (!write_all(descriptor, head) || !write_all(descriptor, body) || fsync(descriptor) != 0)
        cause = errno;
    if (close(descriptor) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && g_rename(temporary, target) != 0)
        cause = errno;
    if (cause == 0)
        return TRUE;

    g_unlink(temporary);
    return fail(error, TCX_ERROR_FAILED, path, g_strerror(cause));
}

gboolean tcx_save_text(const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));

    return tcx_save(path, bytes, NULL, error);
}
