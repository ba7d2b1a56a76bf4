/* tcexplorer run */
#include "engine/base/format.h"
#include "engine/base/save.h"
#include "engine/problem/random-inputs.h"
#include "engine/worker/job.h"
#include "src/commands.h"
#include "src/interrupt.h"
#include "src/print.h"
#include "ui/text/describe.h"
#include "ui/text/json-run.h"
#include "ui/text/summary.h"

/* Beyond this many, --json has the ranks' times. */
#define MOST_LISTED_RANKS 16

#define MANY_SLICES 10000

typedef struct {
    const char *output;
    TcxRecord *record;
    TcxJob *job;
    gboolean saving;
    gboolean interrupted;
    gboolean over;
    GError *error;
} Watch;

static void on_event(TcxJobEvent event, const GError *error, gpointer data)
{
    Watch *watch = data;

    watch->saving |= event == TCX_JOB_DONE && watch->output;
    if (event == TCX_JOB_DONE && watch->output)
        tcx_job_save(watch->job, watch->output);
    else if (event != TCX_JOB_PROGRESS)
        watch->over = TRUE;
    if (error)
        watch->error = g_error_copy(error);

    g_autofree char *progress = tcx_describe_progress(watch->record);

    print_progress(event == TCX_JOB_PROGRESS ? progress : watch->over ? "" : "Saving");
}

/* A save is left to finish, since the run's work would else be lost. */
static gboolean on_interrupt(gpointer data)
{
    Watch *watch = data;

    watch->interrupted = TRUE;
    watch->over |= !watch->saving;
    return G_SOURCE_CONTINUE;
}

static void leave_interrupted(const Watch *watch)
{
    g_autofree char *name = g_filename_display_name(watch->output ? watch->output : "");

    print_progress("");
    if (watch->output)
        fprintf(stderr, "tcexplorer: %s was %s\n", name,
                watch->saving && !watch->error ? "saved" : "not written");
    interrupt_resume();
}

static gboolean run_to_the_end(TcxRecord *record, int repeats, const char *output, GError **error)
{
    Watch watch = {.output = output, .record = record};

    watch.job = tcx_job_start(record, on_event, &watch, error);
    if (!watch.job)
        return FALSE;

    const guint interrupts = interrupt_watch(on_interrupt, &watch);

    tcx_job_take_turn(watch.job, (TcxTurn){.repeats = repeats, .last = TRUE});
    while (!watch.over)
        g_main_context_iteration(NULL, TRUE);
    tcx_job_free(watch.job);
    interrupt_unwatch(interrupts);
    if (watch.interrupted)
        leave_interrupted(&watch);
    if (watch.error)
        g_propagate_error(error, watch.error);
    return !watch.error;
}

static void add_timing(Table *table, const TcxRecord *record, int step)
{
    table_add(table, tcx_format_seconds(tcx_record_spread(record, step).median));
    table_add(table, g_strdup_printf("%.1f", tcx_record_flop_rate(record, step) / 1e9));
}

static void print_steps(const TcxRecord *record, TcxList steps)
{
    const TcxExecutable *executable = record->executable;
    Table table = table_new("rllrr", (const char *[]){"Step", "Does", "Kernel", "Time", "GFLOP/s"});

    for (const int *at = steps.at; at < steps.at + steps.n; at++) {
        const int k = *at;
        g_autofree char *scheme = tcx_describe_scheme(executable, k);

        table_add(&table, g_strdup_printf("%d", k + 1));
        table_add(&table, tcx_describe_step(executable->plan, k));
        table_add(&table,
                  g_strjoin(", ", tcx_executable_kernel(executable, k)->name, scheme, NULL));
        add_timing(&table, record, k);
    }
    table_add(&table, g_strdup("All"));
    table_add(&table, g_strdup(""));
    table_add(&table, g_strdup(""));
    add_timing(&table, record, TCX_WHOLE_REPEAT);
    table_print(&table);
}

static void print_ranks(const TcxRecord *record, TcxList steps)
{
    const int ranks = record->executable->config.ranks;
    Table table = table_new("rrrr", (const char *[]){"Step", "Rank", "Computing", "Communication"});

    for (const int *at = steps.at; at < steps.at + steps.n; at++) {
        const int k = *at;

        for (int rank = 0; rank < MIN(ranks, MOST_LISTED_RANKS); rank++) {
            table_add(&table, rank == 0 ? g_strdup_printf("%d", k + 1) : g_strdup(""));
            table_add(&table, g_strdup_printf("%d", rank));
            for (TcxActivity activity = 0; activity < TCX_N_ACTIVITIES; activity++)
                table_add(&table,
                          tcx_format_seconds(tcx_record_rank_seconds(record, k, rank, activity)));
        }
    }
    table_print(&table);
    if (ranks > MOST_LISTED_RANKS)
        printf("--json has all %d ranks.\n", ranks);
    putchar('\n');
}

static void print_transfers(const TcxRecord *record)
{
    g_autofree char *up = tcx_format_seconds(record->upload_seconds);
    g_autofree char *down = tcx_format_seconds(record->download_seconds);

    printf("Copies   %s to upload the inputs and %s to download the output\n", up, down);
}

static void print_repeats(const TcxRecord *record)
{
    const TcxSpread spread = tcx_record_spread(record, TCX_WHOLE_REPEAT);
    g_autofree char *cold = tcx_format_seconds(g_array_index(record->seconds, double, 0));
    g_autofree char *least = tcx_format_seconds(spread.least);
    g_autofree char *most = tcx_format_seconds(spread.most);

    if (record->seconds->len == 1)
        printf("Repeats  one, cold; --repeat 5 gives warm times\n");
    else if (record->seconds->len == 2)
        printf("Repeats  %s cold, then the warm one above\n", cold);
    else
        printf("Repeats  %s cold, then %u from %s to %s, whose medians are above\n", cold,
               record->seconds->len - 1, least, most);
}

static void print_report(const TcxPlanResult *answer, const TcxRecord *record, const char *output)
{
    const TcxConfig *config = &record->executable->config;
    g_autofree char *how = tcx_config_describe(config);
    g_autofree char *load = tcx_format_seconds(record->load_seconds);
    g_autofree char *save = tcx_format_seconds(record->save_seconds);
    g_autofree char *forecast = format_forecast(record->executable);
    g_autofree char *measured = tcx_format_size((double)record->measured_bytes);
    g_autofree char *predicted = format_prediction(&record->executable->bytes);

    print_headline(answer);
    printf("Ran in %s on %s: %s%s\n\n", tcx_dtype_names[answer->plan->problem->settings.dtype],
           tcx_backend(config->backend)->name, how,
           tcx_config_is_oversubscribed(config) ? ", more than there are cores" : "");

    g_autoptr(GArray) steps = choose_steps_to_print(answer->plan);

    print_steps(record, tcx_ids_list(steps));
    putchar('\n');
    if (tcx_backend_has_ranks(config->backend))
        print_ranks(record, tcx_ids_list(steps));
    print_repeats(record);
    printf("Forecast %s\n", forecast);
    printf("Memory   %s measured%s; predicted %s\nInputs   ready in %s\n", measured,
           tcx_backend_has_ranks(config->backend) ? " on the largest rank"
                                                  : tcx_config_memory_place(config),
           predicted, load);
    if (tcx_backend_is_device(config->backend))
        print_transfers(record);
    if (output)
        printf("Output   saved to %s in %s\n", output, save);
    if (answer->plan->problem->settings.split_exponent)
        printf("Exponent %" G_GINT64_FORMAT "; the result is the output times 2 to this power\n",
               record->exponent);
    print_remarks(stdout, answer);
}

/* The report comes after the run, which is too late to learn why it is taking so long. */
static char *warn_of_slices(const TcxPlanResult *answer)
{
    const TcxPlan *plan = answer->plan;

    if (!answer->unlimited ||
        tcx_count_to_double(tcx_plan_count_runs(plan, tcx_plan_n_sliced(plan))) < MANY_SLICES)
        return NULL;

    g_autofree char *slices = tcx_describe_slices(plan);
    g_autofree char *price = tcx_describe_unlimited(answer);

    return g_strconcat(slices, " ", price, " So many slices are slow; more memory needs fewer.",
                       NULL);
}

static void announce(const TcxExecutable *executable)
{
    g_autofree char *time = tcx_describe_forecast(tcx_forecast(executable));
    g_autofree char *text = g_strdup_printf("A repeat should take %s\n", time);

    print_progress(text);
}

static gboolean check_random(const TcxProblem *problem, GError **error)
{
    g_autofree char *names = tcx_random_inputs_format(problem, TRUE);
    g_autoptr(GError) cause = NULL;

    if (tcx_random_inputs_check(problem, &cause))
        return TRUE;

    g_autoptr(GString) list = g_string_new(names);

    g_string_replace(list, ", ", ",", 0);
    return tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s or the option --random %s", cause->message,
                    list->str);
}

gboolean command_run(Options *options, GError **error)
{
    if ((options->output &&
         !(tcx_save_check(options->output, error) && check_random(options->problem, error))) ||
        !tcx_config_check_available(&options->config, error))
        return FALSE;

    options->search.purpose = TCX_PURPOSE_RUN;

    g_autoptr(TcxPlanResult) answer =
        search_with_progress(options, tcx_config_memory_available(&options->config), error);

    if (!answer)
        return FALSE;

    g_autoptr(TcxRecord) record = tcx_record_new(answer->plan, &answer->config);
    g_autofree char *random = tcx_describe_random_tensors(options->problem);
    g_autofree char *warning = warn_of_slices(answer);
    const char *notes[] = {random, tcx_describe_unused_option(record->executable), warning};

    for (gsize i = 0; i < G_N_ELEMENTS(notes); i++) {
        if (notes[i])
            fprintf(options->json ? stderr : stdout, "Note: %s\n", notes[i]);
    }
    announce(record->executable);
    if (!run_to_the_end(record, MAX(options->repeats, 1), options->output, error))
        return FALSE;
    if (record->executable->plan->slices != answer->plan->slices) {
        g_autoptr(TcxPlanResult) first = answer;

        answer = tcx_plan_result_from_plan(record->executable->plan, first, NULL);
    }

    g_autofree char *rerun = tcx_describe_rerun(record);

    if (rerun)
        fprintf(options->json ? stderr : stdout, "Note: %s\n", rerun);
    if (options->json)
        print_take(tcx_json_finish(tcx_json_run_object(answer, record)));
    else
        print_report(answer, record, options->output);
    return TRUE;
}
