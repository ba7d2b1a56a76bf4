#include "engine/run/job.h"

#include "config.h"
#include "engine/run/memory.h"
#include "engine/run/protocol.h"

#include <signal.h>

#define WORKER_NAME "tcexplorer-worker"

/* A read in flight holds a reference, so that it can find `notify` gone. */
struct TcxJob {
    TcxRecord *record;
    TcxJobFunc notify;
    gpointer data;
    GSubprocess *worker;
    GDataInputStream *lines;
    gboolean saving;
};

/* Beside the program in a build tree, or where `meson install` put it relative to the program. */
static char *find_worker(void)
{
    if (g_getenv("TCEXPLORER_WORKER"))
        return g_strdup(g_getenv("TCEXPLORER_WORKER"));

    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = program ? g_path_get_dirname(program) : g_strdup(TCX_BINDIR);
    g_autofree char *beside = g_build_filename(folder, WORKER_NAME, NULL);

    if (g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer(&beside);
    return g_build_filename(folder, TCX_LIBEXECDIR_FROM_BINDIR, WORKER_NAME, NULL);
}

static void clear(gpointer data)
{
    TcxJob *job = data;

    tcx_record_unref(job->record);
    g_object_unref(job->lines);
    g_object_unref(job->worker);
}

/* A worker that has died cannot take the line; the end of its output reports that. */
static void send(TcxJob *job, TcxMessage kind, GVariant *payload)
{
    g_autofree char *line = tcx_protocol_format(kind, payload);

    g_output_stream_write_all(g_subprocess_get_stdin_pipe(job->worker), line, strlen(line), NULL,
                              NULL, NULL);
}

static void tell(TcxJob *job, TcxJobEvent event, const GError *error)
{
    const TcxJobFunc notify = job->notify;

    if (event == TCX_JOB_FAILED)
        job->notify = NULL;
    if (event != TCX_JOB_PROGRESS)
        job->saving = FALSE;
    notify(event, error, job->data);
}

static void report_death(TcxJob *job)
{
    g_autoptr(GError) error = NULL;

    g_subprocess_wait(job->worker, NULL, NULL);
    if (g_subprocess_get_if_signaled(job->worker)) {
        const int number = g_subprocess_get_term_sig(job->worker);

        tcx_fail(&error, TCX_ERROR_FAILED, "the worker process was ended by signal %d (%s)%s",
                 number, g_strsignal(number),
                 number == SIGKILL ? "; the system may have run out of memory" : "");
    } else {
        tcx_fail(&error, TCX_ERROR_FAILED, "the worker process left early, with status %d",
                 g_subprocess_get_exit_status(job->worker));
    }
    tell(job, TCX_JOB_FAILED, error);
}

static void take_repeat(TcxRecord *record, GVariant *payload)
{
    g_autoptr(GVariant) steps = NULL;
    double seconds = 0;
    gsize n_steps = 0;

    g_variant_get(payload, "(dx@ad)", &seconds, &record->measured_bytes, &steps);

    const double *each = g_variant_get_fixed_array(steps, &n_steps, sizeof(double));

    g_array_append_val(record->seconds, seconds);
    g_array_append_vals(record->step_seconds, each, n_steps);
    record->step = 0;
}

static void take(TcxJob *job, TcxMessage kind, GVariant *payload)
{
    TcxRecord *record = job->record;
    TcxJobEvent event = TCX_JOB_PROGRESS;
    g_autoptr(GError) error = NULL;
    const char *message = NULL;
    int code = 0;

    switch (kind) {
    case TCX_MESSAGE_LOADED:
        record->loaded = TRUE;
        record->load_seconds = g_variant_get_double(payload);
        break;
    case TCX_MESSAGE_STEP:
        record->step = g_variant_get_int32(payload);
        break;
    case TCX_MESSAGE_REPEAT:
        take_repeat(record, payload);
        break;
    case TCX_MESSAGE_DONE:
        event = TCX_JOB_DONE;
        break;
    case TCX_MESSAGE_SAVED:
        record->save_seconds = g_variant_get_double(payload);
        event = TCX_JOB_SAVED;
        break;
    default:
        g_variant_get(payload, "(i&s)", &code, &message);
        error = g_error_new_literal(TCX_ERROR, code, message);
        event = job->saving ? TCX_JOB_SAVED : TCX_JOB_FAILED;
    }
    tell(job, event, error);
}

static void read_line(TcxJob *job);

static void on_line(GObject *lines, GAsyncResult *result, gpointer data)
{
    TcxJob *job = data;
    g_autofree char *line = g_data_input_stream_read_line_finish(job->lines, result, NULL, NULL);
    TcxMessage kind = TCX_MESSAGE_ERROR;
    /* Other lines may come from a library in the worker. */
    g_autoptr(GVariant) payload = line ? tcx_protocol_parse(line, &kind) : NULL;

    if (job->notify && !line)
        report_death(job);
    else if (job->notify && payload)
        take(job, kind, payload);
    if (job->notify)
        read_line(job);
    g_rc_box_release_full(job, clear);
}

/* Below the priority of redrawing, which a flood of short repeats would otherwise starve. */
static void read_line(TcxJob *job)
{
    g_data_input_stream_read_line_async(job->lines, G_PRIORITY_DEFAULT_IDLE, NULL, on_line,
                                        g_rc_box_acquire(job));
}

TcxJob *tcx_job_start(TcxRecord *record, TcxJobFunc notify, gpointer data, GError **error)
{
    const TcxProgram *program = record->program;

    if (!tcx_program_check_fit(program, tcx_memory_available(), error))
        return NULL;

    g_autofree char *path = find_worker();
    g_autoptr(GError) cause = NULL;
    GSubprocess *worker = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &cause, path, NULL);

    if (!worker) {
        tcx_fail(error, TCX_ERROR_FAILED, "cannot start the worker: %s", cause->message);
        return NULL;
    }

    TcxJob *job = g_rc_box_new0(TcxJob);

    job->record = tcx_record_ref(record);
    job->notify = notify;
    job->data = data;
    job->worker = worker;
    job->lines = g_data_input_stream_new(g_subprocess_get_stdout_pipe(worker));
    send(job, TCX_MESSAGE_RUN,
         tcx_protocol_pack_run(program->plan, &program->config, record->repeats));
    read_line(job);
    return job;
}

void tcx_job_save(TcxJob *job, const char *path)
{
    job->saving = TRUE;
    send(job, TCX_MESSAGE_SAVE, g_variant_new_bytestring(path));
}

void tcx_job_free(TcxJob *job)
{
    job->notify = NULL;
    if (job->saving) {
        g_output_stream_close(g_subprocess_get_stdin_pipe(job->worker), NULL, NULL);
    } else {
        /* Waiting lets the next run count on this one's memory. */
        g_subprocess_force_exit(job->worker);
        g_subprocess_wait(job->worker, NULL, NULL);
    }
    g_rc_box_release_full(job, clear);
}
