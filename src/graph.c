/* tcexplorer graph */
#include "src/commands.h"
#include "src/print.h"
#include "ui/explore/facts.h"
#include "ui/report/json.h"
#include "ui/views/export.h"

static void print_summary(const TcxSubject *subject, const Options *options)
{
    const TcxGraph *graph = subject->captions.graph;
    g_autofree char *states = tcx_count_format(tcx_count(graph->states->len));
    g_autofree char *moves = tcx_count_format(tcx_count(graph->moves->len));
    g_autofree char *orders = tcx_count_format(subject->solution->n_orders);
    g_autofree char *headline = tcx_facts_headline(subject);
    g_autofree char *standing = tcx_facts_standing(subject);

    print_headline(subject->solution->answer);
    if (subject->is_own)
        printf("%s\n%s\n", headline, standing);
    if (!graph->partial)
        printf("States: %s, moves: %s, orders: %s\n", states, moves, orders);
    else if (options->view.kind == TCX_VIEW_GRAPH)
        printf("The graph is too large to build, so this is a part of it: %s states.\n", states);
    for (GStrv path = options->outputs; path && *path; path++)
        printf("Wrote %s\n", *path);
}

static gboolean check_outputs(const Options *options, GError **error)
{
    if (!options->output && !options->json)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "say where the graph goes: -o graph.svg (or .pdf, .png, .dot, .json), or "
                        "--json to print it");
    for (GStrv path = options->outputs; path && *path; path++) {
        if (!tcx_export_check_view(options->view.kind, *path, error))
            return FALSE;
    }
    return TRUE;
}

/* The file's steps are drawn beside the best order, so that is found without them. */
static TcxSolution *solve(Options *options, GError **error)
{
    const TcxSearch asked = options->search;

    options->search.strategy = TCX_STRATEGY_ORDER;
    options->search.with_graph = options->search.whole_graph = TRUE;
    options->search.n_ranked = TCX_LISTED_ORDERS;
    options->search.given.steps = NULL;

    g_autoptr(TcxAnswer) answer = search_with_progress(options, TCX_ANY_MEMORY, error);

    return answer
               ? tcx_solution_new(options->problem, answer, &options->config, &asked, NULL, error)
               : NULL;
}

gboolean command_graph(Options *options, GError **error)
{
    g_autoptr(TcxSolution) solution = check_outputs(options, error) ? solve(options, error) : NULL;

    if (!solution)
        return FALSE;

    g_autoptr(TcxSubject) subject =
        tcx_subject_new(solution, &(TcxSubjectOptions){.in_bytes = options->in_bytes});

    for (GStrv path = options->outputs; path && *path; path++) {
        if (!tcx_export_view(subject, &options->view, NULL, *path, error))
            return FALSE;
    }
    if (options->json)
        print_take(tcx_json_graph(&subject->captions));
    else
        print_summary(subject, options);
    print_remarks(options->json ? stderr : stdout, solution->answer);
    return TRUE;
}
