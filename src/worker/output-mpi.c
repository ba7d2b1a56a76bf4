#include "src/worker/output-mpi.h"

#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

typedef struct {
    MPI_File file;
    char *fault; /* the first, or NULL */
} Writer;

/* MPI's own text is a stack of calls, while the system's names the cause. */
static void check(Writer *writer, int status)
{
    const int cause = errno;
    char text[MPI_MAX_ERROR_STRING] = "";
    int class = MPI_ERR_IO;

    if (status == MPI_SUCCESS || writer->fault)
        return;
    MPI_Error_class(status, &class);
    MPI_Error_string(class, text, &(int){0});
    writer->fault = g_strdup(cause != 0 ? g_strerror(cause) : g_strstrip(text));
}

/* MPI takes what stands before a colon for the kind of file system, so it gets only the last part
 * of the path, which has none. */
static gpointer open_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const int here = open(".", O_PATH | O_CLOEXEC);
    Writer *writer = g_new0(Writer, 1);

    check(writer, chdir(folder) == 0 ? MPI_SUCCESS : MPI_ERR_NO_SUCH_FILE);
    errno = 0;
    check(writer,
          MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_WRONLY, MPI_INFO_NULL, &writer->file));
    if (here >= 0) {
        check(writer, fchdir(here) == 0 ? MPI_SUCCESS : MPI_ERR_IO);
        close(here);
    }
    return writer;
}

/* No piece that a rank visits comes near the 2^31 bytes that one call can take. */
static void put(gpointer data, gint64 offset, const void *bytes, gsize count)
{
    Writer *writer = data;

    for (gsize done = 0; done < count && !writer->fault;) {
        MPI_Status status;
        int written = 0;

        errno = 0;
        check(writer,
              MPI_File_write_at(writer->file, offset + (gint64)done, (const char *)bytes + done,
                                (int)(count - done), MPI_BYTE, &status));
        if (!writer->fault)
            MPI_Get_count(&status, MPI_BYTE, &written);
        check(writer, written > 0 ? MPI_SUCCESS : MPI_ERR_IO);
        done += written;
    }
}

static gboolean close_file(gpointer data, const char *target, GError **error)
{
    g_autofree Writer *writer = data;
    g_autofree char *name = g_filename_display_name(target);

    if (writer->file != MPI_FILE_NULL) {
        errno = 0;
        check(writer, MPI_File_sync(writer->file));
        check(writer, MPI_File_close(&writer->file));
    }

    g_autofree char *fault = writer->fault;

    return !fault || tcx_fail(error, TCX_ERROR_FAILED, "cannot save %s: %s", name, fault);
}

const Output output_by_ranks = {open_file, put, close_file};
