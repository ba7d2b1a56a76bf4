#include "tests/support/view-models.h"

#include "engine/problem/formats/tcn.h"
#include "engine/search/follow-prefix.h"
#include "engine/search/graph/steps-text.h"
#include "tests/support/files.h"
#include "tests/support/problems.h"

#define WORK 3

static TcxViewModel *follow(TcxProblem *problem, TcxPlanResult *answer, const TcxSolution *earlier)
{
    const TcxPlanOptions search = {.prefix.steps = problem->steps, .work = WORK};
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxSolution) solution = tcx_solution_new(problem, answer, &search, earlier, &error);

    g_assert_no_error(error);
    return tcx_view_model_new(solution, &(TcxViewModelOptions){0});
}

TcxViewModel *view_models_of(TcxProblem *problem)
{
    const TcxConfig config = tcx_config_default(TCX_BACKEND_OPENMP);
    const TcxPlanOptions search = {.with_graph = TRUE, .n_ranked = TCX_LISTED_ORDERS, .work = WORK};
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxPlanResult) answer =
        problems_plan(problem, search, &config, TCX_ANY_MEMORY, &error);

    g_assert_no_error(error);
    return follow(problem, answer, NULL);
}

TcxViewModel *view_models_of_text(const char *text)
{
    g_autoptr(TcxProblem) problem = problems_parse(text);

    return view_models_of(problem);
}

char *view_models_example_text(const char *name)
{
    g_autofree char *relative = g_strconcat("data/examples/", name, ".tcn", NULL);
    g_autofree char *path = files_source_path(relative);

    return files_read(path);
}

TcxViewModel *view_models_force(const TcxViewModel *model, int move)
{
    g_autoptr(GArray) way = tcx_view_model_way_through(model, move);
    g_autofree char *steps =
        tcx_prefix_write_path(model->captions.graph, tcx_ids_list(way), model->plan);
    g_autofree char *text = g_strconcat("X() = A()\n@steps ", steps, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxSource) source = tcx_tcn_parse(text, NULL, &error);
    g_autoptr(TcxProblem) problem = tcx_problem_copy(model->solution->problem, 0);

    g_assert_no_error(error);
    g_clear_pointer(&problem->steps, g_array_unref);
    tcx_choices_read(problem, source, &error);
    g_assert_no_error(error);
    return follow(problem, model->solution->answer, model->solution);
}

static void walk(const TcxGraph *graph, int at, GArray *path, GPtrArray *paths)
{
    const TcxState *state = tcx_graph_state(graph, at);

    if (at == graph->goal)
        g_ptr_array_add(paths, g_array_copy(path));
    for (int move = state->first_move; move < state->first_move + state->n_moves; move++) {
        tcx_ids_add(path, move);
        walk(graph, tcx_graph_move(graph, move)->to, path, paths);
        g_array_set_size(path, path->len - 1);
    }
}

GPtrArray *view_models_list_paths(const TcxGraph *graph)
{
    g_autoptr(GArray) path = tcx_ids_new();
    GPtrArray *paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    walk(graph, TCX_START, path, paths);
    return paths;
}

double view_models_path_cost(const TcxGraph *graph, const GArray *path, TcxObjective objective)
{
    double costs[TCX_N_OBJECTIVES] = {0};

    for (guint i = 0; i < path->len; i++) {
        const int move = g_array_index(path, int, i);
        const double size =
            tcx_graph_factor_size(graph, tcx_graph_product(graph, move)->result).value;
        const double intermediate = i + 1 < path->len ? size : 0;

        costs[TCX_OBJECTIVE_MEMORY] += intermediate;
        costs[TCX_OBJECTIVE_LARGEST] = MAX(costs[TCX_OBJECTIVE_LARGEST], intermediate);
        costs[TCX_OBJECTIVE_PEAK] =
            MAX(costs[TCX_OBJECTIVE_PEAK],
                size + tcx_graph_state(graph, tcx_graph_move(graph, move)->from)->alive.value);
        costs[TCX_OBJECTIVE_MADDS] += tcx_graph_product(graph, move)->madds.value;
    }
    return costs[objective];
}
