#include "ui/explore/subject.h"

#include "engine/run/rates.h"

#include "engine/search/partial.h"

/* An order of up to so many steps is shown whole. A longer one is shown a stretch at a time. */
#define WHOLE_STEPS 40
#define STRETCH 10
#define NEIGHBOURS 3

static int first_step_for(const TcxPlan *plan, int position)
{
    const int n_steps = tcx_plan_n_steps(plan);

    return n_steps <= WHOLE_STEPS ? 0 : CLAMP(position, 0, n_steps - 1) / STRETCH * STRETCH;
}

static gboolean holds_plan(const TcxGraph *graph, const TcxPlan *plan)
{
    const TcxOrder order =
        graph && graph->rule == plan->moves ? tcx_plan_to_order(plan, graph) : (TcxOrder){0};

    tcx_list_free(order.moves);
    return order.moves.n > 0;
}

static TcxGraph *find_graph(const TcxSubject *subject, const TcxSubjectOptions *options)
{
    const TcxAnswer *answer = subject->solution->answer;
    const TcxPlan *plan = subject->plan;

    if (holds_plan(answer->graph, plan))
        return tcx_graph_ref(answer->graph);
    return tcx_graph_build_partial(&(TcxPartialOptions){
        .plan = plan,
        .other = subject->is_best ? NULL : answer->plan,
        .first_step = first_step_for(plan, options->position),
        .n_steps = tcx_plan_n_steps(plan) <= WHOLE_STEPS ? WHOLE_STEPS : STRETCH,
        .n_neighbours = NEIGHBOURS,
        .opened = options->opened,
    });
}

static int *find_readers(const TcxPlan *plan)
{
    const int n_steps = tcx_plan_n_steps(plan);
    int *readers = g_new0(int, plan->problem->n_inputs + n_steps);

    for (int k = 0; k < n_steps; k++) {
        const TcxList operands = tcx_plan_step(plan, k)->operands;

        readers[plan->problem->n_inputs + k] = k;
        for (int i = 0; i < operands.n; i++)
            readers[operands.at[i]] = k;
    }
    return readers;
}

TcxSubject *tcx_subject_new(TcxSolution *solution, const TcxSubjectOptions *options)
{
    TcxSubject *subject = g_atomic_rc_box_new0(TcxSubject);
    TcxPlan *best = solution->answer->plan;
    TcxPlan *plan = options->picked ? options->picked : solution->chosen ? solution->chosen : best;
    g_autoptr(TcxProgram) program = tcx_program_new(plan, &solution->config);

    subject->solution = tcx_solution_ref(solution);
    subject->plan = tcx_plan_ref(plan);
    subject->is_best = tcx_plan_same_steps(plan, best);
    subject->is_own = !options->picked && solution->chosen;
    subject->n_forced = subject->is_own ? solution->n_forced : 0;
    subject->bytes = program->bytes.total;
    subject->seconds = best->seconds > 0 ? tcx_forecast(program).seconds : 0;
    subject->readers = find_readers(plan);

    g_autoptr(TcxGraph) graph = find_graph(subject, options);

    tcx_captions_init(&subject->captions, graph, solution->answer, subject->is_best ? NULL : plan);
    subject->captions.in_bytes = options->in_bytes;
    return subject;
}

TcxSubject *tcx_subject_ref(TcxSubject *subject)
{
    return g_atomic_rc_box_acquire(subject);
}

static void clear(gpointer data)
{
    TcxSubject *subject = data;

    tcx_captions_clear(&subject->captions);
    tcx_solution_unref(subject->solution);
    tcx_plan_unref(subject->plan);
    g_free(subject->readers);
}

void tcx_subject_unref(TcxSubject *subject)
{
    g_atomic_rc_box_release_full(subject, clear);
}

int tcx_subject_move_of(const TcxSubject *subject, int step)
{
    const TcxList moves = tcx_captions_shown(&subject->captions)->moves;
    const int place = step - subject->captions.graph->first_step;

    return place >= 0 && place < moves.n ? moves.at[place] : -1;
}

int tcx_subject_state_at(const TcxSubject *subject, int position)
{
    const TcxGraph *graph = subject->captions.graph;
    const int move = tcx_subject_move_of(subject, position - 1);

    if (position == graph->first_step)
        return TCX_START;
    return move >= 0 ? tcx_graph_move(graph, move)->to : -1;
}

int tcx_subject_position_of(const TcxSubject *subject, int state)
{
    for (int position = subject->captions.graph->first_step;; position++) {
        const int own = tcx_subject_state_at(subject, position);

        if (own < 0 || own == state)
            return own < 0 ? -1 : position;
    }
}

gboolean tcx_subject_covers(const TcxSubject *subject, int position)
{
    const TcxGraph *graph = subject->captions.graph;

    return !graph->partial || first_step_for(subject->plan, position) == graph->first_step;
}

GArray *tcx_subject_way_through(const TcxSubject *subject, int move)
{
    const TcxCaptions *captions = &subject->captions;
    GArray *way = tcx_graph_way_to(captions->graph, captions->objective,
                                   tcx_graph_move(captions->graph, move)->from,
                                   tcx_captions_shown(captions)->moves);

    tcx_ids_add(way, move);
    return way;
}
