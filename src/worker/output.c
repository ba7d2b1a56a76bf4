#include "src/worker/output.h"

#include "engine/base/save.h"
#include "engine/run/result.h"
#include "src/worker/channel.h"

#include <signal.h>

static gpointer open_alone(const char *path)
{
    const TcxWriter writer = tcx_writer_open(path);

    return g_memdup2(&writer, sizeof writer);
}

static void put_alone(gpointer writer, gint64 offset, const void *data, gsize bytes)
{
    tcx_writer_put(writer, offset, data, bytes);
}

static gboolean close_alone(gpointer writer, const char *target, GError **error)
{
    g_autofree TcxWriter *own = writer;

    return tcx_writer_close(own, target, error);
}

const Output output_by_one = {open_alone, put_alone, close_alone};

typedef struct {
    const Output *output;
    gpointer writer;
    gint64 header_bytes;
    gint64 element;
} Sink;

static void write_part(gint64 first, gint64 count, const void *elements, gpointer data)
{
    Sink *sink = data;

    sink->output->put(sink->writer, sink->header_bytes + first * sink->element, elements,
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
    const TcxProblem *problem = run->executable->plan->problem;
    g_autofree char *made = team->leads ? tcx_save_begin(path, error) : NULL;

    if (!team->agree(error))
        return FALSE;

    g_autofree char *absolute = made ? g_canonicalize_filename(made, NULL) : NULL;
    g_autofree char *temporary = team->share(absolute);
    g_autoptr(GBytes) header = format_header(problem);

    channel_send(team, TCX_MESSAGE_WRITING, g_variant_new_bytestring(temporary));

    Sink sink = {team->output, team->output->open(temporary), (gint64)g_bytes_get_size(header),
                 (gint64)tcx_dtype_size(problem->settings.dtype)};

    if (team->leads)
        team->output->put(sink.writer, 0, g_bytes_get_data(header, NULL), sink.header_bytes);

    const gboolean visited = tcx_run_visit_result(run, write_part, &sink, error);

    team->output->close(sink.writer, path, visited ? error : NULL);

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
