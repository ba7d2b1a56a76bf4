/* tcexplorer-worker: runs one plan for a job, which it talks to on stdin and stdout. */
#include "engine/run/memory.h"
#include "engine/run/protocol.h"
#include "engine/run/run.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

/* Progress and memory are reported this often at most, which keeps them out of short timings. */
#define REPORT_SECONDS 0.1

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void send(TcxMessage kind, GVariant *payload)
{
    g_autofree char *line = tcx_protocol_format(kind, payload);

    fputs(line, stdout);
    fflush(stdout);
}

static void send_error(const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);

    send(TCX_MESSAGE_ERROR, g_variant_new("(is)", error->code, message));
}

/* NULL at the end of the input, or for any other message. */
static GVariant *receive(TcxMessage expected)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    TcxMessage kind = TCX_MESSAGE_ERROR;
    g_autoptr(GVariant) payload =
        getline(&line, &room, stdin) > 0 ? tcx_protocol_parse(line, &kind) : NULL;

    return kind == expected ? g_steal_pointer(&payload) : NULL;
}

static void run_repeats(TcxRun *run, int n_steps, int repeats, gint64 bare_bytes)
{
    g_autofree double *seconds = g_new(double, n_steps);
    double last_step_report = now();
    double last_measurement = 0;
    gint64 measured = 0;

    for (int repeat = 0; repeat < repeats; repeat++) {
        const double start = now();
        double mark = start;

        for (int step = 0; step < n_steps; step++) {
            if (mark - last_step_report > REPORT_SECONDS) {
                send(TCX_MESSAGE_STEP, g_variant_new_int32(step));
                last_step_report = mark;
            }
            tcx_run_step(run, step);

            const double end = now();

            seconds[step] = end - mark;
            mark = end;
        }
        if (mark - last_measurement > REPORT_SECONDS || repeat == repeats - 1) {
            const gint64 held = tcx_memory_high_water() - bare_bytes;

            measured = MAX(measured, held);
            last_measurement = mark;
        }
        send(TCX_MESSAGE_REPEAT,
             g_variant_new("(dx@ad)", mark - start, measured,
                           g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, seconds, n_steps,
                                                     sizeof(double))));
    }
}

static void save(const TcxRun *run, const char *path)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
    g_autoptr(GError) error = NULL;
    const double start = now();

    /* A save that was cut short would leave its temporary file behind. */
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        signal(endings[i], SIG_IGN);
    if (tcx_run_save(run, path, &error))
        send(TCX_MESSAGE_SAVED, g_variant_new_double(now() - start));
    else
        send_error(error);
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        signal(endings[i], SIG_DFL);
}

static gboolean work(const TcxProgram *program, int repeats, GError **error)
{
    /* Memory that is free but still resident would hide that much of the run's. */
    malloc_trim(0);
    tcx_memory_reset_high_water();

    const gint64 bare_bytes = tcx_memory_high_water();
    g_autoptr(TcxRun) run = tcx_run_new(program, error);
    const double start = now();

    if (!run || !tcx_run_load(run, error))
        return FALSE;
    send(TCX_MESSAGE_LOADED, g_variant_new_double(now() - start));
    run_repeats(run, tcx_plan_n_steps(program->plan), repeats, bare_bytes);
    tcx_run_keep_only_output(run);
    send(TCX_MESSAGE_DONE, g_variant_new("()"));

    for (GVariant *path; (path = receive(TCX_MESSAGE_SAVE)); g_variant_unref(path))
        save(run, g_variant_get_bytestring(path));
    return TRUE;
}

int main(int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* If the job died before that call, the next message ends this process. */
    signal(SIGPIPE, SIG_DFL);

    g_autoptr(GVariant) order = argc == 1 ? receive(TCX_MESSAGE_RUN) : NULL;

    if (!order) {
        fputs("tcexplorer-worker is started by tcexplorer; see 'tcexplorer --help'\n", stderr);
        return 2;
    }

    TcxConfig config;
    int repeats = 0;
    g_autoptr(TcxPlan) plan = tcx_protocol_unpack_run(order, &config, &repeats);
    g_autoptr(TcxProgram) program = tcx_program_new(plan, &config);
    g_autoptr(GError) error = NULL;

    if (work(program, repeats, &error))
        return 0;
    send_error(error);
    return 1;
}
