#include "src/options.h"

#include "engine/problem/override.h"
#include "engine/problem/tcn.h"
#include "engine/run/job.h"

/* Flags as typed. GOption takes them as file names, which keeps it from recoding them. */
typedef struct {
    char *sizes;
    char *shapes;
    char *dtype;
    char *moves;
    char *objective;
    char *order;
    char *budget;
    char *seed;
    char *threads;
    char *backend;
    char *isa;
    char *repeat;
} Flags;

static void flags_clear(Flags *flags)
{
    char *all[] = {flags->sizes,     flags->shapes,  flags->dtype,  flags->moves,
                   flags->objective, flags->order,   flags->budget, flags->seed,
                   flags->threads,   flags->backend, flags->isa,    flags->repeat};

    for (gsize i = 0; i < G_N_ELEMENTS(all); i++)
        g_free(all[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

void options_clear(Options *options)
{
    g_free(options->output);
    g_clear_pointer(&options->problem, tcx_problem_unref);
    g_clear_pointer(&options->order, g_array_unref);
}

static void add_flag(GOptionContext *context, const char *name, char **value,
                     const char *placeholder, const char *help)
{
    const char letter = g_str_equal(name, "output") ? 'o' : '\0';
    const GOptionEntry entries[] = {
        {name, letter, 0, G_OPTION_ARG_FILENAME, value, help, placeholder},
        G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

static void add_problem_flags(GOptionContext *context, Flags *flags)
{
    add_flag(context, "sizes", &flags->sizes, "i=5,j=60", "Index sizes; they override the file");
    add_flag(context, "shapes", &flags->shapes, "5x8,60x9", "One shape for each operand");
    add_flag(context, "dtype", &flags->dtype, "TYPE", "f32 or f64 (default: the data's, or f64)");
    add_flag(context, "moves", &flags->moves, "RULE", "single, index or pair");
    add_flag(context, "objective", &flags->objective, "COST", "memory, peak, largest or madds");
    add_flag(context, "order", &flags->order, "p,r,q", "The sequence of sums, or its start");
    add_flag(context, "budget", &flags->budget, "SECONDS", "The most to search for (default 5)");
    add_flag(context, "seed", &flags->seed, "N", "For random tensors (default 0)");
    add_flag(context, "backend", &flags->backend, "NAME", "cpu, simd or openmp (default openmp)");
    add_flag(context, "threads", &flags->threads, "N", "For openmp (default: one for each core)");
    add_flag(context, "isa", &flags->isa, "SET", "portable, sse2, avx2 or avx512 (default: best)");
    add_flag(context, "repeat", &flags->repeat, "N", "How many times to run (default 1)");
}

/* Leaves the program's name and the operands in `arguments`. */
static gboolean read_flags(Options *options, Flags *flags, const CommandSyntax *syntax,
                           GStrv *arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *usage = g_strconcat("tcexplorer ", syntax->name, NULL);
    g_autoptr(GOptionContext) context =
        g_option_context_new(syntax->takes_problem ? "PROBLEM [A.npy B.npy ...]" : NULL);
    g_autoptr(GError) cause = NULL;

    g_set_prgname(usage);
    g_option_context_set_summary(context, syntax->summary);
    if (syntax->takes_problem) {
        g_option_context_set_description(
            context,
            "PROBLEM is a .tcn file, an equation such as 'X(i,j) = A(i,k) B(k,j)', or an\n"
            "einsum string such as 'ik,kj->ij'. One .npy file for each operand may follow.");
        add_problem_flags(context, flags);
    }
    if (syntax->output_help)
        add_flag(context, "output", &options->output, "FILE", syntax->output_help);
    g_option_context_add_main_entries(context, entries, NULL);

    return g_option_context_parse_strv(context, arguments, &cause) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s; see '%s --help'", cause->message, usage);
}

static gboolean check_text(const char *text, const char *what, GError **error)
{
    return !text || g_utf8_validate(text, -1, NULL) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s is not UTF-8 text", what);
}

static gboolean read_count(const char *text, const char *flag, int most, int *count, GError **error)
{
    gint64 value = *count;

    if (text && !g_ascii_string_to_signed(text, 10, 1, most, &value, NULL))
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "%s takes a whole number from 1 to %d, not \"%s\"", flag, most, text);
    *count = (int)value;
    return TRUE;
}

static gboolean read_budget(const char *text, double *budget, GError **error)
{
    char *end = NULL;

    *budget = text ? g_ascii_strtod(text, &end) : TCX_DEFAULT_BUDGET;
    return !text || (*end == '\0' && *budget > 0) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT, "--budget takes seconds above 0, not \"%s\"", text);
}

/* A lone dot has no place in an equation or an einsum string, so it marks a mistyped file name. */
static gboolean names_a_file(const char *problem)
{
    return g_file_test(problem, G_FILE_TEST_EXISTS) ||
           g_regex_match_simple("^[^=>,]*(/|[^.]\\.[A-Za-z]+$)", problem, G_REGEX_RAW, 0);
}

static TcxSource *read_source(const char *problem, GError **error)
{
    if (g_str_has_suffix(problem, ".npy")) {
        tcx_fail(error, TCX_ERROR_BAD_INPUT,
                 "the problem comes before its data files, as in: 'ij,jk->ik' A.npy B.npy");
        return NULL;
    }
    if (names_a_file(problem))
        return tcx_tcn_load(problem, error);
    return check_text(problem, "the problem", error) ? tcx_tcn_parse_inline(problem, error) : NULL;
}

static gboolean override(TcxSource *source, const Flags *flags, char **files, GError **error)
{
    const char *const settings[][2] = {
        {"moves", flags->moves},
        {"objective", flags->objective},
        {"dtype", flags->dtype},
        {"seed", flags->seed},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (settings[i][1] &&
            !tcx_settings_set(&source->settings, settings[i][0], settings[i][1], error))
            return FALSE;
    }
    return (!flags->shapes || tcx_override_shapes(source, flags->shapes, error)) &&
           check_text(flags->sizes, "--sizes", error) &&
           (!flags->sizes || tcx_override_sizes(source, flags->sizes, error)) &&
           (!*files || tcx_override_data(source, (const char *const *)files, error));
}

static gboolean read_problem(Options *options, const Flags *flags, char **operands, GError **error)
{
    if (!*operands)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "name a problem: a .tcn file, an equation or an einsum string");

    g_autoptr(TcxSource) source = read_source(operands[0], error);

    if (!source || !override(source, flags, operands + 1, error))
        return FALSE;
    options->problem = tcx_problem_from_source(source, error);
    if (options->problem)
        options->order =
            tcx_search_parse_order(options->problem, flags->order ? flags->order : "", error);
    if (!options->order)
        return FALSE;
    options->search.order = tcx_ids_list(options->order);
    return TRUE;
}

static gboolean read_config(Options *options, const Flags *flags, GError **error)
{
    int backend = TCX_BACKEND_OPENMP;
    int threads = 0;

    options->repeats = 1;
    return read_count(flags->repeat, "--repeat", TCX_MAX_REPEATS, &options->repeats, error) &&
           read_count(flags->threads, "--threads", TCX_MAX_THREADS, &threads, error) &&
           (!flags->backend ||
            tcx_choose_name(tcx_backend_names, "back end", flags->backend, &backend, error)) &&
           tcx_config_init(&options->config, backend, threads, flags->isa, error);
}

gboolean options_parse(Options *options, const CommandSyntax *syntax, char **arguments,
                       GError **error)
{
    g_auto(GStrv) rest = g_new0(char *, g_strv_length(arguments) + 1);
    g_auto(Flags) flags = {0};

    /* "->" begins a problem, and a space before it keeps it from looking like an option. */
    for (guint i = 0; arguments[i]; i++)
        rest[i] = g_strconcat(g_str_has_prefix(arguments[i], "->") ? " " : "", arguments[i], NULL);
    if (!read_flags(options, &flags, syntax, &rest, error))
        return FALSE;

    char **operands = rest + 1 + (g_strcmp0(rest[1], "--") == 0);

    if (!syntax->takes_problem)
        return !*operands ||
               tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s takes no arguments", syntax->name);
    return read_budget(flags.budget, &options->search.budget, error) &&
           read_problem(options, &flags, operands, error) && read_config(options, &flags, error);
}
