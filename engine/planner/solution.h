/* A solved problem: its best order, and the best that begins with the user's own steps. It never
 * changes once made, and any thread may make one. */
#pragma once

#include "engine/planner/planner.h"

/* How many orders an answer ranks, for the list beside the graph. */
#define TCX_LISTED_ORDERS 20

typedef struct {
    TcxProblem *problem;   /* the answer's may have other steps and places */
    TcxPlanResult *answer; /* takes no notice of the problem's steps */
    TcxPlan *chosen;       /* keeps to them; NULL if there are none */
    int n_forced;          /* how many of its first steps are those */
    gboolean chosen_exact; /* it is proven the best that begins so */
    TcxCount n_orders;     /* 0 if they were not counted */
} TcxSolution;

/* Adds what `search` says of steps to an answer that was found without them, with its budget.
 * `earlier` may be NULL; it saves searching again for what is known. */
TcxSolution *tcx_solution_new(TcxProblem *problem, TcxPlanResult *answer,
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
