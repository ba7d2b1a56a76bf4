#include "src/worker/output.h"

#include "engine/save.h"
#include "src/worker/channel.h"

#include <signal.h>

typedef struct {
    TcxWriter writer;
    gint64 header_bytes;
    gint64 element;
} Sink;

static void write_part(gint64 first, gint64 count, const void *elements, gpointer data)
{
    Sink *sink = data;

    tcx_writer_put(&sink->writer, sink->header_bytes + first * sink->element, elements,
                   count * sink->element);
}

static GBytes *format_header(const TcxProblem *problem)
{
    g_autofree gint64 *shape = g_new(gint64, problem->n_output + 1);

    for (int index = 0; index < problem->n_output; index++)
        shape[index] = problem->indices[index].size;
    return tcx_npy_format_header(problem->settings.dtype, problem->n_output, shape);
}

static gboolean write_file(const Team *team, TcxRun *run, const char *path, GError **error)
{
    const TcxProblem *problem = run->program->plan->problem;
    g_autofree char *made = team->leads ? tcx_save_begin(path, error) : NULL;

    if (!team->agree(error))
        return FALSE;

    g_autofree char *absolute = made ? g_canonicalize_filename(made, NULL) : NULL;
    g_autofree char *temporary = team->share(absolute);
    g_autoptr(GBytes) header = format_header(problem);
    Sink sink = {tcx_writer_open(temporary), (gint64)g_bytes_get_size(header),
                 (gint64)tcx_dtype_size(problem->settings.dtype)};

    channel_send(team, TCX_MESSAGE_WRITING, g_variant_new_bytestring(temporary));
    if (team->leads)
        tcx_writer_put(&sink.writer, 0, g_bytes_get_data(header, NULL), sink.header_bytes);

    const gboolean visited = run->ops->visit(run, write_part, &sink, error);

    tcx_writer_close(&sink.writer, path, visited ? error : NULL);

    const gboolean whole = team->agree(error);

    if (team->leads)
        tcx_save_end(path, temporary, whole, error);
    return team->agree(error);
}

gboolean output_save(const Team *team, TcxRun *run, const char *path, GError **error)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

    /* A save that was cut short would leave its temporary file behind. */
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        signal(endings[i], SIG_IGN);

    const gboolean saved = write_file(team, run, path, error);

    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        signal(endings[i], SIG_DFL);
    return saved;
}
