#include "engine/compare/benchmark-case.h"

static gboolean set_option(TcxBenchmarkCase *bench_case, const char *option, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    const TcxBackend backend = bench_case->config.backend;

    if (g_strv_length(parts) != 2 || g_str_equal(parts[0], "backend"))
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "write an option after its back end, as in openmp:threads=2");
    if (g_str_equal(parts[0], "dtype"))
        return tcx_choose_name(tcx_dtype_names, "data type", parts[1], &bench_case->dtype, error);
    if (!tcx_config_applies(backend, parts[0]))
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "the %s back end takes no %s",
                        tcx_backend(backend)->name, parts[0]);
    return tcx_config_set(&bench_case->config, parts[0], parts[1], error);
}

gboolean tcx_benchmark_case_parse(TcxBenchmarkCase *bench_case, const char *text,
                                  const TcxConfig *defaults, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);

    *bench_case = (TcxBenchmarkCase){*defaults, TCX_UNSET};
    if (!tcx_config_set(&bench_case->config, "backend", parts[0] ? g_strstrip(parts[0]) : "",
                        error))
        return FALSE;
    for (guint i = 1; parts[0] && parts[i]; i++) {
        if (!set_option(bench_case, g_strstrip(parts[i]), error)) {
            g_prefix_error(error, "in \"%s\", ", text);
            return FALSE;
        }
    }
    return bench_case->config.options.cutoff == defaults->options.cutoff ||
           bench_case->config.algorithm == TCX_ALGORITHM_STRASSEN ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT, "in \"%s\", cutoff needs algorithm=strassen", text);
}

static void add_word(GString *label, gboolean wanted, const char *word)
{
    if (wanted)
        g_string_append_printf(label, ", %s", word);
}

char *tcx_benchmark_case_label(const TcxBenchmarkCase *bench_case, gboolean counts)
{
    const TcxConfig *config = &bench_case->config;
    const TcxKernelOptions *options = &config->options;
    const TcxBackend backend = config->backend;
    const TcxConfig usual = tcx_config_default(backend);
    GString *label = g_string_new(tcx_backend(backend)->title);

    if (counts && tcx_config_applies(backend, "threads"))
        g_string_append_printf(label, " ×%d",
                               options->threads ? options->threads : usual.options.threads);
    if (counts && tcx_backend_has_ranks(backend))
        g_string_append_printf(label, " ×%d", config->ranks ? config->ranks : usual.ranks);
    add_word(label, tcx_config_applies(backend, "isa") && options->isa != TCX_N_ISAS,
             tcx_isa_names[options->isa]);
    add_word(label,
             tcx_config_applies(backend, "schedule") &&
                 options->work_sharing != TCX_WORK_SHARING_STATIC,
             tcx_work_sharing_names[options->work_sharing]);
    add_word(label, tcx_backend_has_ranks(backend) && config->force_cannon, "Cannon");
    add_word(label, config->algorithm == TCX_ALGORITHM_STRASSEN, "Strassen");
    if (config->algorithm == TCX_ALGORITHM_STRASSEN && options->cutoff)
        g_string_append_printf(label, " from %d", options->cutoff);
    add_word(label, config->strategy != TCX_STRATEGY_ORDER, tcx_strategy_names[config->strategy]);
    if (bench_case->dtype != TCX_UNSET)
        add_word(label, TRUE, tcx_dtype_names[bench_case->dtype]);
    return g_string_free(label, FALSE);
}
