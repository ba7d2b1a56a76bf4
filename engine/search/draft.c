#include "engine/search/draft.h"

#define AT_HAND (-1)

struct TcxDraft {
    TcxPlan *plan;
    GArray *successors; /* by operand: a later one that it went into, or AT_HAND */
    int *degrees;       /* by index: the operands at hand that hold it */
    GArray **inputs;    /* by index: the inputs that hold it; made when first needed */
    int *times;         /* by index; 0 between calls */
    int n_at_hand;
    int n_unsummed;
    gboolean finished;
};

TcxDraft *tcx_draft_new(TcxProblem *problem, TcxMoves rule, TcxObjective objective)
{
    TcxDraft *draft = g_new0(TcxDraft, 1);

    draft->plan = tcx_plan_new(problem, rule, objective);
    draft->successors = tcx_ids_new();
    draft->degrees = tcx_problem_count_holders(problem);
    draft->times = g_new0(int, problem->n_indices + 1);
    draft->n_at_hand = problem->n_inputs;
    for (int input = 0; input < problem->n_inputs; input++)
        tcx_ids_add(draft->successors, AT_HAND);
    for (int index = problem->n_output; index < problem->n_indices; index++)
        draft->n_unsummed += draft->degrees[index] > 0;
    return draft;
}

void tcx_draft_free(TcxDraft *draft)
{
    for (int index = 0; draft->inputs && index < draft->plan->problem->n_indices; index++)
        g_array_unref(draft->inputs[index]);
    tcx_plan_unref(draft->plan);
    g_array_unref(draft->successors);
    g_free(draft->inputs);
    g_free(draft->degrees);
    g_free(draft->times);
    g_free(draft);
}

static int add_step(TcxDraft *draft, TcxList taken, TcxList summed)
{
    const int made = (int)draft->successors->len;
    g_autoptr(GArray) operands = g_array_append_vals(tcx_ids_new(), taken.at, taken.n);

    tcx_ids_normalise(operands);
    for (int i = 0; i < taken.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(draft->plan, taken.at[i]);

        for (int k = 0; k < indices.n; k++)
            draft->degrees[indices.at[k]]--;
        g_array_index(draft->successors, int, taken.at[i]) = made;
    }
    draft->n_at_hand -= taken.n - 1;
    draft->n_unsummed -= summed.n;
    draft->finished = draft->n_at_hand == 1 && draft->n_unsummed == 0;
    tcx_plan_add_step(draft->plan, tcx_ids_list(operands), summed, draft->finished);
    tcx_ids_add(draft->successors, AT_HAND);

    const TcxList result = tcx_plan_operand_indices(draft->plan, made);

    for (int k = 0; k < result.n; k++)
        draft->degrees[result.at[k]]++;
    return made;
}

/* First comes `pick` or, if that is negative, what could have been picked. Given back as a sequence
 * of sums, they then name this move. */
static int multiply(TcxDraft *draft, TcxList operands, int pick)
{
    g_autoptr(GArray) closed = tcx_ids_new();
    g_autoptr(GArray) summed = tcx_ids_new();

    for (int i = 0; i < operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(draft->plan, operands.at[i]);

        for (const int *index = indices.at; index && index < indices.at + indices.n; index++) {
            if (++draft->times[*index] == draft->degrees[*index] &&
                *index >= draft->plan->problem->n_output)
                tcx_ids_add(closed, *index);
        }
    }
    for (int i = 0; i < operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(draft->plan, operands.at[i]);

        for (int k = 0; k < indices.n; k++)
            draft->times[indices.at[k]] = 0;
    }
    tcx_ids_normalise(closed);
    for (int precedence = 0; precedence < 3; precedence++) {
        for (guint i = 0; i < closed->len; i++) {
            const int index = g_array_index(closed, int, i);

            if (precedence == (index == pick ? 0 : draft->degrees[index] == operands.n ? 1 : 2))
                tcx_ids_add(summed, index);
        }
    }
    return add_step(draft, operands, tcx_ids_list(summed));
}

int tcx_draft_multiply(TcxDraft *draft, TcxList operands)
{
    return multiply(draft, operands, -1);
}

/* The first summed index whose holders are just these operands, or -1. Unless `wanted` is negative,
 * no other will do. */
static int find_pick(const TcxDraft *draft, TcxList operands, int wanted)
{
    const TcxList first = tcx_plan_operand_indices(draft->plan, operands.at[0]);
    int pick = -1;

    for (int i = 0; i < first.n; i++) {
        const int index = first.at[i];
        gboolean fits = index >= draft->plan->problem->n_output &&
                        draft->degrees[index] == operands.n && (wanted < 0 || index == wanted);

        for (int k = 1; fits && k < operands.n; k++)
            fits = tcx_list_find(tcx_plan_operand_indices(draft->plan, operands.at[k]), index) >= 0;
        if (fits && (pick < 0 || index < pick))
            pick = index;
    }
    return pick;
}

gboolean tcx_draft_take(TcxDraft *draft, const TcxGivenStep *step)
{
    const TcxMoves rule = draft->plan->moves;
    const TcxList operands = tcx_ids_list(step->operands);
    const int pick = find_pick(draft, operands, step->pick);
    const gboolean ends = draft->n_unsummed == 0 && operands.n == draft->n_at_hand;
    const gboolean is_move = rule == TCX_MOVES_PAIR && operands.n > 1
                                 ? operands.n == 2 || step->from_path
                                 : pick >= 0 || ends;

    if (draft->finished || !is_move || (step->pick >= 0 && pick < 0))
        return FALSE;
    if (rule == TCX_MOVES_SINGLE && pick >= 0)
        add_step(draft, operands, (TcxList){&pick, 1});
    else
        multiply(draft, operands, pick);
    return TRUE;
}

const TcxPlan *tcx_draft_plan(const TcxDraft *draft)
{
    return draft->plan;
}

/* The operand at hand that this one went into. */
static int follow(TcxDraft *draft, int operand)
{
    int *successors = (gpointer)draft->successors->data;

    for (; successors[operand] != AT_HAND; operand = successors[operand]) {
        if (successors[successors[operand]] != AT_HAND)
            successors[operand] = successors[successors[operand]];
    }
    return operand;
}

static GArray *find_holders(TcxDraft *draft, int index)
{
    const TcxProblem *problem = draft->plan->problem;
    GArray *holders = tcx_ids_new();

    if (!draft->inputs) {
        draft->inputs = g_new0(GArray *, problem->n_indices);
        for (int i = 0; i < problem->n_indices; i++)
            draft->inputs[i] = tcx_ids_new();
        for (int input = 0; input < problem->n_inputs; input++) {
            for (int i = 0; i < problem->inputs[input].n_indices; i++)
                tcx_ids_add(draft->inputs[problem->inputs[input].indices[i]], input);
        }
    }
    for (guint i = 0; i < draft->inputs[index]->len; i++)
        tcx_ids_add(holders, follow(draft, g_array_index(draft->inputs[index], int, i)));
    tcx_ids_normalise(holders);
    return holders;
}

int tcx_draft_count_holders(const TcxDraft *draft, int index)
{
    return draft->degrees[index];
}

void tcx_draft_sum(TcxDraft *draft, int index)
{
    if (draft->degrees[index] == 0)
        return;

    g_autoptr(GArray) holders = find_holders(draft, index);
    guint first = 0;

    for (; draft->plan->moves == TCX_MOVES_PAIR && holders->len - first > 2; first += 2)
        tcx_ids_add(holders, multiply(draft, (TcxList){tcx_ids_list(holders).at + first, 2}, -1));

    const TcxList taken = {tcx_ids_list(holders).at + first, (int)(holders->len - first)};

    if (draft->plan->moves == TCX_MOVES_SINGLE)
        add_step(draft, taken, (TcxList){&index, 1});
    else
        multiply(draft, taken, index);
}

void tcx_draft_sum_loose_ends(TcxDraft *draft)
{
    const TcxProblem *problem = draft->plan->problem;

    while (tcx_plan_n_steps(draft->plan) > 0) {
        const TcxList held = tcx_plan_operand_indices(draft->plan, (int)draft->successors->len - 1);
        int largest = -1;

        for (const int *index = held.at; index && index < held.at + held.n; index++) {
            if (*index >= problem->n_output && draft->degrees[*index] == 1 &&
                (largest < 0 || problem->indices[*index].size > problem->indices[largest].size))
                largest = *index;
        }
        if (largest < 0)
            return;
        tcx_draft_sum(draft, largest);
    }
}

static GArray *list_at_hand(const TcxDraft *draft)
{
    GArray *operands = tcx_ids_new();

    for (guint operand = 0; operand < draft->successors->len; operand++) {
        if (g_array_index(draft->successors, int, operand) == AT_HAND)
            tcx_ids_add(operands, (int)operand);
    }
    return operands;
}

TcxProblem *tcx_draft_rest(const TcxDraft *draft)
{
    if (draft->finished)
        return NULL;

    const TcxProblem *whole = draft->plan->problem;
    g_autoptr(GArray) operands = list_at_hand(draft);
    TcxProblem *rest = tcx_problem_new();

    rest->settings = whole->settings;
    rest->n_output = whole->n_output;
    rest->n_indices = whole->n_indices;
    rest->indices = g_new0(TcxIndex, whole->n_indices + 1);
    for (int index = 0; index < whole->n_indices; index++)
        rest->indices[index].size = whole->indices[index].size;
    rest->n_inputs = (int)operands->len;
    rest->inputs = g_new0(TcxInput, operands->len);
    for (int input = 0; input < rest->n_inputs; input++) {
        const TcxList held = tcx_list_copy(
            tcx_plan_operand_indices(draft->plan, g_array_index(operands, int, input)));

        rest->inputs[input] = (TcxInput){.n_indices = held.n, .indices = (int *)held.at};
    }
    return rest;
}

void tcx_draft_append(TcxDraft *draft, const TcxPlan *rest)
{
    g_autoptr(GArray) numbers = list_at_hand(draft); /* by operand of `rest` */
    g_autoptr(GArray) operands = tcx_ids_new();

    for (int k = 0; k < tcx_plan_n_steps(rest); k++) {
        const TcxPlanStep *step = tcx_plan_step(rest, k);

        g_array_set_size(operands, 0);
        for (int i = 0; i < step->operands.n; i++)
            tcx_ids_add(operands, g_array_index(numbers, int, step->operands.at[i]));
        tcx_ids_add(numbers, add_step(draft, tcx_ids_list(operands), step->summed));
    }
}

TcxPlan *tcx_draft_finish(TcxDraft *draft)
{
    if (!draft->finished) {
        g_autoptr(GArray) operands = list_at_hand(draft);

        tcx_draft_multiply(draft, tcx_ids_list(operands));
    }
    return tcx_plan_ref(draft->plan);
}
