/* What every view shows: one order of a solution, and the state graph around it. It never changes
 * once made, and any thread may make one. */
#pragma once

#include "ui/explore/solution.h"
#include "ui/report/captions.h"

typedef struct {
    TcxPlan *picked; /* in place of the solution's own; may be NULL */
    gboolean in_bytes;
    /* For a graph that is too large to build: a position that the part must hold, and the states
     * whose other moves were asked for. */
    int position;
    TcxList opened;
} TcxSubjectOptions;

typedef struct {
    TcxSolution *solution;
    TcxPlan *plan;
    gboolean is_best;
    gboolean is_own; /* it follows the problem's steps */
    int n_forced;    /* its first steps that the user gave */
    TcxCount bytes;  /* what a run needs */
    double seconds;  /* predicted, if the best was chosen by time; else 0 */
    TcxCaptions captions;
    int *readers; /* by operand: the step that takes it, or for the output the one that makes it */
} TcxSubject;

TcxSubject *tcx_subject_new(TcxSolution *solution, const TcxSubjectOptions *options);
TcxSubject *tcx_subject_ref(TcxSubject *subject);
void tcx_subject_unref(TcxSubject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSubject, tcx_subject_unref)

/* The state after so many steps, and the move of a step; -1 outside a partial graph. */
int tcx_subject_state_at(const TcxSubject *subject, int position);
int tcx_subject_move_of(const TcxSubject *subject, int step);

/* How many steps lead to the state; -1 if it is not on the order. */
int tcx_subject_position_of(const TcxSubject *subject, int state);

/* Whether a subject made for this position would have the same part of the graph. */
gboolean tcx_subject_covers(const TcxSubject *subject, int position);

/* Those of the order while they can lead to the move, the cheapest from there, and then the move.
 */
GArray *tcx_subject_way_through(const TcxSubject *subject, int move);

static inline gboolean tcx_subject_fits(const TcxSubject *subject)
{
    const gint64 limit = subject->solution->problem->settings.memory_limit;

    return limit == 0 || tcx_count_compare(subject->bytes, tcx_count((double)limit)) <= 0;
}
