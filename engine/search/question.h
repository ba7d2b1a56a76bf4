/* What a search is asked, once every default is settled. */
#pragma once

#include "engine/search/slicer.h"

typedef struct {
    TcxProblem *problem;
    guint rules; /* bit r says that TcxMoves r may be used */
    TcxObjective objective;
    const TcxCount *peak_limit; /* in elements, or NULL */
    TcxGiven given;
    int n_plans;          /* how many of the best are wanted; at least 1 */
    const TcxPlan *start; /* one to improve on, with the same inputs; may be NULL */
    const TcxRoom *room;  /* only for the anytime search: unless NULL, plans are sliced to fit it */
    gboolean prefers_index; /* if index moves can be proven, pair moves are not tried */
    gboolean thrifty;       /* search for no longer than a run of the plan might take */
    /* If not NULL, hears of each plan within the limit that is the best so far, on the thread that
     * asked. */
    void (*on_plan)(TcxPlan *plan, gpointer data);
    gpointer on_plan_data;
} TcxQuestion;

static inline gboolean tcx_question_allows(const TcxQuestion *question, TcxMoves rule)
{
    return (question->rules >> rule & 1) != 0;
}

static inline gboolean tcx_question_admits(const TcxQuestion *question, const TcxCost *cost)
{
    return !question->peak_limit ||
           tcx_count_compare(cost->of[TCX_OBJECTIVE_PEAK], *question->peak_limit) <= 0;
}

/* By the objective. Costs over the limit come after the rest, and the nearest to it first. */
static inline int tcx_question_compare(const TcxQuestion *question, const TcxCost *a,
                                       const TcxCost *b)
{
    const gboolean within = tcx_question_admits(question, a) && tcx_question_admits(question, b);

    return tcx_cost_compare(a, b, within ? question->objective : TCX_OBJECTIVE_PEAK);
}

/* Adds a plan to the best so far, unless one costs the same or enough cost less. Returns its place,
 * or -1. */
int tcx_question_keep(const TcxQuestion *question, GPtrArray *plans, TcxPlan *plan);
