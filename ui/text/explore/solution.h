/* A solved problem: its best order, and the best that begins with the user's own steps. It never
 * changes once made, and any thread may make one. */
#pragma once

#include "engine/planner/fit.h"

/* How many orders an answer ranks, for the list beside the graph. */
#define TCX_LISTED_ORDERS 20

typedef struct {
    TcxProblem *problem;   /* the answer's may have other steps and places */
    TcxConfig config;      /* what memory is predicted for */
    TcxPlanResult *answer; /* takes no notice of the problem's steps */
    TcxPlan *chosen;       /* keeps to them; NULL if there are none */
    int n_forced;          /* how many of its first steps are those */
    char *summary;
    TcxCount n_orders; /* 0 if they were not counted */
} TcxSolution;

/* Adds what `search` says of steps to an answer that was found without them, with its budget.
 * `earlier` may be NULL; it saves searching again for what is known. */
TcxSolution *tcx_solution_new(TcxProblem *problem, TcxPlanResult *answer, const TcxConfig *config,
                              const TcxPlanOptions *search, const TcxSolution *earlier,
                              GError **error);
TcxSolution *tcx_solution_ref(TcxSolution *solution);
void tcx_solution_unref(TcxSolution *solution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSolution, tcx_solution_unref)

/* Whether its answer also answers this problem. */
static inline gboolean tcx_solution_answers(const TcxSolution *solution, const TcxProblem *problem)
{
    return solution && tcx_problem_same_question(solution->problem, problem);
}

/* `search` gives the budget, the start and who hears of progress. What it points to must last as
 * long as `owner` does, except that the start is kept. Unless `earlier` is NULL, its answer is
 * used, and only the problem's steps are followed. */
void tcx_solution_find_async(gpointer owner, TcxProblem *problem, const TcxPlanOptions *search,
                             TcxSolution *earlier, GAsyncReadyCallback callback);
TcxSolution *tcx_solution_find_finish(GAsyncResult *result, GError **error);
