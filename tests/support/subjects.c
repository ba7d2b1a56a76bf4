#include "tests/support/subjects.h"

#include "engine/problem/tcn.h"
#include "engine/search/steer.h"
#include "tests/support/files.h"
#include "tests/support/problems.h"

#define WORK 3

static TcxSubject *follow(TcxProblem *problem, TcxAnswer *answer, const TcxSolution *earlier)
{
    const TcxConfig config = tcx_config_default(TCX_BACKEND_OPENMP);
    const TcxSearch search = {.given.steps = problem->steps, .work = WORK};
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxSolution) solution =
        tcx_solution_new(problem, answer, &config, &search, earlier, &error);

    g_assert_no_error(error);
    return tcx_subject_new(solution, &(TcxSubjectOptions){0});
}

TcxSubject *subjects_of(TcxProblem *problem)
{
    const TcxConfig config = tcx_config_default(TCX_BACKEND_OPENMP);
    const TcxSearch search = {.with_graph = TRUE, .n_ranked = TCX_LISTED_ORDERS, .work = WORK};
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxAnswer) answer =
        tcx_search_to_fit(problem, &search, &config, TCX_ANY_MEMORY, &error);

    g_assert_no_error(error);
    return follow(problem, answer, NULL);
}

TcxSubject *subjects_of_text(const char *text)
{
    g_autoptr(TcxProblem) problem = problems_parse(text);

    return subjects_of(problem);
}

char *subjects_example_text(const char *name)
{
    g_autofree char *relative = g_strconcat("data/examples/", name, ".tcn", NULL);
    g_autofree char *path = files_source_path(relative);

    return files_read(path);
}

TcxSubject *subjects_force(const TcxSubject *subject, int move)
{
    g_autoptr(GArray) way = tcx_subject_way_through(subject, move);
    g_autofree char *steps =
        tcx_steer_write_path(subject->captions.graph, tcx_ids_list(way), subject->plan);
    g_autofree char *text = g_strconcat("X() = A()\n@steps ", steps, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(TcxSource) source = tcx_tcn_parse(text, NULL, &error);
    g_autoptr(TcxProblem) problem = tcx_problem_copy(subject->solution->problem, 0);

    g_assert_no_error(error);
    g_clear_pointer(&problem->steps, g_array_unref);
    tcx_choices_read(problem, source, &error);
    g_assert_no_error(error);
    return follow(problem, subject->solution->answer, subject->solution);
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

GPtrArray *subjects_list_paths(const TcxGraph *graph)
{
    g_autoptr(GArray) path = tcx_ids_new();
    GPtrArray *paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    walk(graph, TCX_START, path, paths);
    return paths;
}

double subjects_path_cost(const TcxGraph *graph, const GArray *path, TcxObjective objective)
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
