#include "engine/search/plan-builder.h"

#include "engine/plan/construct.h"

#define AT_HAND (-1)

struct TcxPlanBuilder {
    TcxPlan *plan;
    GArray *successors; /* by operand: a later one that it went into, or AT_HAND */
    int *degrees;       /* by index: the operands at hand that hold it */
    GArray **inputs;    /* by index: the inputs that hold it; made when first needed */
    int *times;         /* by index; 0 between calls */
    int n_at_hand;
    int n_unsummed;
    gboolean finished;
};

TcxPlanBuilder *tcx_plan_builder_new(TcxProblem *problem, TcxMoves rule, TcxObjective objective)
{
    TcxPlanBuilder *builder = g_new0(TcxPlanBuilder, 1);

    builder->plan = tcx_plan_new(problem, rule, objective);
    builder->successors = tcx_ids_new();
    builder->degrees = tcx_problem_count_holders(problem);
    builder->times = g_new0(int, problem->n_indices + 1);
    builder->n_at_hand = problem->n_inputs;
    for (int input = 0; input < problem->n_inputs; input++)
        tcx_ids_add(builder->successors, AT_HAND);
    for (int index = problem->n_output; index < problem->n_indices; index++)
        builder->n_unsummed += builder->degrees[index] > 0;
    return builder;
}

void tcx_plan_builder_free(TcxPlanBuilder *builder)
{
    for (int index = 0; builder->inputs && index < builder->plan->problem->n_indices; index++)
        g_array_unref(builder->inputs[index]);
    tcx_plan_unref(builder->plan);
    g_array_unref(builder->successors);
    g_free(builder->inputs);
    g_free(builder->degrees);
    g_free(builder->times);
    g_free(builder);
}

static int add_step(TcxPlanBuilder *builder, TcxList taken, TcxList summed)
{
    const int made = (int)builder->successors->len;
    g_autoptr(GArray) operands = g_array_append_vals(tcx_ids_new(), taken.at, taken.n);

    tcx_ids_normalise(operands);
    for (int i = 0; i < taken.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(builder->plan, taken.at[i]);

        for (int k = 0; k < indices.n; k++)
            builder->degrees[indices.at[k]]--;
        g_array_index(builder->successors, int, taken.at[i]) = made;
    }
    builder->n_at_hand -= taken.n - 1;
    builder->n_unsummed -= summed.n;
    builder->finished = builder->n_at_hand == 1 && builder->n_unsummed == 0;
    tcx_plan_add_step(builder->plan, tcx_ids_list(operands), summed, builder->finished);
    tcx_ids_add(builder->successors, AT_HAND);

    const TcxList result = tcx_plan_operand_indices(builder->plan, made);

    for (int k = 0; k < result.n; k++)
        builder->degrees[result.at[k]]++;
    return made;
}

/* First comes `pick` or, if that is negative, what could have been picked. Given back as a sequence
 * of sums, they then name this move. */
static int multiply(TcxPlanBuilder *builder, TcxList operands, int pick)
{
    g_autoptr(GArray) closed = tcx_ids_new();
    g_autoptr(GArray) summed = tcx_ids_new();

    for (int i = 0; i < operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(builder->plan, operands.at[i]);

        for (const int *index = indices.at; index && index < indices.at + indices.n; index++) {
            if (++builder->times[*index] == builder->degrees[*index] &&
                *index >= builder->plan->problem->n_output)
                tcx_ids_add(closed, *index);
        }
    }
    for (int i = 0; i < operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(builder->plan, operands.at[i]);

        for (int k = 0; k < indices.n; k++)
            builder->times[indices.at[k]] = 0;
    }
    tcx_ids_normalise(closed);
    for (int precedence = 0; precedence < 3; precedence++) {
        for (guint i = 0; i < closed->len; i++) {
            const int index = g_array_index(closed, int, i);

            if (precedence == (index == pick ? 0 : builder->degrees[index] == operands.n ? 1 : 2))
                tcx_ids_add(summed, index);
        }
    }
    return add_step(builder, operands, tcx_ids_list(summed));
}

int tcx_plan_builder_multiply(TcxPlanBuilder *builder, TcxList operands)
{
    return multiply(builder, operands, -1);
}

/* The first summed index whose holders are just these operands, or -1. Unless `wanted` is negative,
 * no other will do. */
static int find_pick(const TcxPlanBuilder *builder, TcxList operands, int wanted)
{
    const TcxList first = tcx_plan_operand_indices(builder->plan, operands.at[0]);
    int pick = -1;

    for (int i = 0; i < first.n; i++) {
        const int index = first.at[i];
        gboolean fits = index >= builder->plan->problem->n_output &&
                        builder->degrees[index] == operands.n && (wanted < 0 || index == wanted);

        for (int k = 1; fits && k < operands.n; k++)
            fits =
                tcx_list_find(tcx_plan_operand_indices(builder->plan, operands.at[k]), index) >= 0;
        if (fits && (pick < 0 || index < pick))
            pick = index;
    }
    return pick;
}

gboolean tcx_plan_builder_take(TcxPlanBuilder *builder, const TcxForcedStep *step)
{
    const TcxMoves rule = builder->plan->moves;
    const TcxList operands = tcx_ids_list(step->operands);
    const int pick = find_pick(builder, operands, step->pick);
    const gboolean ends = builder->n_unsummed == 0 && operands.n == builder->n_at_hand;
    const gboolean is_move = rule == TCX_MOVES_PAIR && operands.n > 1
                                 ? operands.n == 2 || step->from_path
                                 : pick >= 0 || ends;

    if (builder->finished || !is_move || (step->pick >= 0 && pick < 0))
        return FALSE;
    if (rule == TCX_MOVES_SINGLE && pick >= 0)
        add_step(builder, operands, (TcxList){&pick, 1});
    else
        multiply(builder, operands, pick);
    return TRUE;
}

const TcxPlan *tcx_plan_builder_plan(const TcxPlanBuilder *builder)
{
    return builder->plan;
}

/* The operand at hand that this one went into. */
static int follow(TcxPlanBuilder *builder, int operand)
{
    int *successors = (gpointer)builder->successors->data;

    for (; successors[operand] != AT_HAND; operand = successors[operand]) {
        if (successors[successors[operand]] != AT_HAND)
            successors[operand] = successors[successors[operand]];
    }
    return operand;
}

static GArray *find_holders(TcxPlanBuilder *builder, int index)
{
    const TcxProblem *problem = builder->plan->problem;
    GArray *holders = tcx_ids_new();

    if (!builder->inputs) {
        builder->inputs = g_new0(GArray *, problem->n_indices);
        for (int i = 0; i < problem->n_indices; i++)
            builder->inputs[i] = tcx_ids_new();
        for (int input = 0; input < problem->n_inputs; input++) {
            for (int i = 0; i < problem->inputs[input].n_indices; i++)
                tcx_ids_add(builder->inputs[problem->inputs[input].indices[i]], input);
        }
    }
    for (guint i = 0; i < builder->inputs[index]->len; i++)
        tcx_ids_add(holders, follow(builder, g_array_index(builder->inputs[index], int, i)));
    tcx_ids_normalise(holders);
    return holders;
}

int tcx_plan_builder_count_holders(const TcxPlanBuilder *builder, int index)
{
    return builder->degrees[index];
}

void tcx_plan_builder_sum(TcxPlanBuilder *builder, int index)
{
    if (builder->degrees[index] == 0)
        return;

    g_autoptr(GArray) holders = find_holders(builder, index);
    guint first = 0;

    for (; builder->plan->moves == TCX_MOVES_PAIR && holders->len - first > 2; first += 2)
        tcx_ids_add(holders, multiply(builder, (TcxList){tcx_ids_list(holders).at + first, 2}, -1));

    const TcxList taken = {tcx_ids_list(holders).at + first, (int)(holders->len - first)};

    if (builder->plan->moves == TCX_MOVES_SINGLE)
        add_step(builder, taken, (TcxList){&index, 1});
    else
        multiply(builder, taken, index);
}

void tcx_plan_builder_sum_loose_ends(TcxPlanBuilder *builder)
{
    const TcxProblem *problem = builder->plan->problem;

    while (tcx_plan_n_steps(builder->plan) > 0) {
        const TcxList held =
            tcx_plan_operand_indices(builder->plan, (int)builder->successors->len - 1);
        int largest = -1;

        for (const int *index = held.at; index && index < held.at + held.n; index++) {
            if (*index >= problem->n_output && builder->degrees[*index] == 1 &&
                (largest < 0 || problem->indices[*index].size > problem->indices[largest].size))
                largest = *index;
        }
        if (largest < 0)
            return;
        tcx_plan_builder_sum(builder, largest);
    }
}

static GArray *list_at_hand(const TcxPlanBuilder *builder)
{
    GArray *operands = tcx_ids_new();

    for (guint operand = 0; operand < builder->successors->len; operand++) {
        if (g_array_index(builder->successors, int, operand) == AT_HAND)
            tcx_ids_add(operands, (int)operand);
    }
    return operands;
}

TcxProblem *tcx_plan_builder_rest(const TcxPlanBuilder *builder)
{
    if (builder->finished)
        return NULL;

    const TcxProblem *whole = builder->plan->problem;
    g_autoptr(GArray) operands = list_at_hand(builder);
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
            tcx_plan_operand_indices(builder->plan, g_array_index(operands, int, input)));

        rest->inputs[input] = (TcxInput){.n_indices = held.n, .indices = (int *)held.at};
    }
    return rest;
}

void tcx_plan_builder_append(TcxPlanBuilder *builder, const TcxPlan *rest)
{
    g_autoptr(GArray) numbers = list_at_hand(builder); /* by operand of `rest` */
    g_autoptr(GArray) operands = tcx_ids_new();

    for (int k = 0; k < tcx_plan_n_steps(rest); k++) {
        const TcxPlanStep *step = tcx_plan_step(rest, k);

        g_array_set_size(operands, 0);
        for (int i = 0; i < step->operands.n; i++)
            tcx_ids_add(operands, g_array_index(numbers, int, step->operands.at[i]));
        tcx_ids_add(numbers, add_step(builder, tcx_ids_list(operands), step->summed));
    }
}

TcxPlan *tcx_plan_builder_finish(TcxPlanBuilder *builder)
{
    if (!builder->finished) {
        g_autoptr(GArray) operands = list_at_hand(builder);

        tcx_plan_builder_multiply(builder, tcx_ids_list(operands));
    }
    return tcx_plan_ref(builder->plan);
}
