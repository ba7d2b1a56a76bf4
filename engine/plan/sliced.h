/* Plans that take some indices a chunk at a time, in nested loops.
 *
 * A step's level is the number of loops that it is inside. One that does not depend on the inner
 * loops may stay outside them, and its result is then kept while they run. */
#pragma once

#include "engine/plan/plan.h"

/* Each index whose last chunk is shorter doubles the kernels that a run prepares. */
#define TCX_MAX_RAGGED 3

/* The problem with `chunks`, by index, for its sizes. It serves only to search and to count. */
TcxProblem *tcx_problem_of_slice(const TcxProblem *problem, const gint64 *chunks);

/* The steps, outermost first and else in their sequence. */
GArray *tcx_sort_by_level(const int *levels, int n_steps);

static inline int tcx_plan_n_sliced(const TcxPlan *plan)
{
    return (int)plan->slices->len;
}

static inline const TcxSlice *tcx_plan_slice(const TcxPlan *plan, int loop)
{
    return &g_array_index(plan->slices, TcxSlice, loop);
}

static inline gint64 tcx_chunks_in(gint64 size, gint64 chunk)
{
    return size / chunk + (size % chunk != 0);
}

/* How many times a loop goes round. */
gint64 tcx_plan_loop_length(const TcxPlan *plan, int loop);

/* How many times a step of this level is run. At the deepest, that is the number of slices. */
TcxCount tcx_plan_count_runs(const TcxPlan *plan, int level);

/* The most elements that a run holds beside its inputs. Without slices that is the peak. With them
 * the whole output is held all along, and so is each result that a loop further in reads. */
TcxCount tcx_plan_held(const TcxPlan *plan);

/* What it holds during each step. Free with g_free(). */
TcxCount *tcx_plan_list_held(const TcxPlan *plan);

/* The bytes of a step's operands and its result, in all its runs. */
double tcx_plan_step_bytes(const TcxPlan *plan, int k);
