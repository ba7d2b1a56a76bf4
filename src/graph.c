/* tcexplorer graph */
#include "engine/save.h"
#include "src/commands.h"
#include "src/print.h"
#include "ui/figures/export.h"
#include "ui/report/json.h"

static void print_summary(const TcxAnswer *answer, const char *path)
{
    g_autofree char *states = tcx_count_format(tcx_count(answer->graph->states->len));
    g_autofree char *moves = tcx_count_format(tcx_count(answer->graph->moves->len));
    g_autofree char *orders = tcx_count_format(tcx_graph_count_orders(answer->graph));

    print_headline(answer);
    printf("States: %s, moves: %s, orders: %s\nWrote %s\n", states, moves, orders, path);
}

gboolean command_graph(Options *options, GError **error)
{
    const char *path = options->output;
    TcxExportFormat format = TCX_EXPORT_JSON;

    if (!path && !options->json)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "say where the graph goes: -o graph.svg (or .pdf, .png, .dot, .json), or "
                        "--json to print it");
    if (path && (!tcx_export_format_of(path, tcx_export_extensions, &format, error) ||
                 !tcx_save_check(path, error)))
        return FALSE;

    options->search.strategy = TCX_STRATEGY_ORDER;
    options->search.with_graph = options->search.whole_graph = TRUE;
    options->search.n_ranked = TCX_EXPORT_ORDERS;

    g_autoptr(TcxAnswer) answer = search_with_progress(options, TCX_ANY_MEMORY, error);

    if (answer && !answer->graph)
        return tcx_fail(
            error, TCX_ERROR_TOO_LARGE,
            "the state graph of %s moves is too large to build; 'tcexplorer plan' needs none",
            tcx_moves_names[answer->plan->moves]);
    if (!answer || (path && !tcx_export_graph(answer, NULL, path, error)))
        return FALSE;
    if (options->json) {
        g_auto(TcxCaptions) captions = {0};

        tcx_captions_init(&captions, answer, NULL);
        print_take(tcx_json_graph(&captions));
    } else {
        print_summary(answer, path);
    }
    print_remarks(options->json ? stderr : stdout, answer);
    return TRUE;
}
