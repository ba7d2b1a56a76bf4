#include "tests/support/recount.h"

#include <math.h>

typedef struct {
    const TcxPlan *plan;
    GPtrArray *held; /* by operand: a flag for each index; NULL once it is consumed */
    int *holders;    /* by index: the operands at hand that hold it */
    int *loops;      /* by index: its place among the loops over slices, plus 1 */
    GArray *depths;  /* by operand: the deepest of those that it depends on */
    int at_hand;
    double alive;
    double cost[TCX_N_OBJECTIVES];
} Count;

static const TcxSlice *slice_of(const Count *count, int loop)
{
    return &g_array_index(count->plan->slices, TcxSlice, loop - 1);
}

static double whole_size(const Count *count, int index)
{
    return (double)count->plan->problem->indices[index].size;
}

static double elements(const Count *count, const char *flags)
{
    double size = 1;

    for (int index = 0; index < count->plan->problem->n_indices; index++) {
        if (flags[index])
            size *= count->loops[index] ? (double)slice_of(count, count->loops[index])->chunk
                                        : whole_size(count, index);
    }
    return size;
}

static void put_at_hand(Count *count, char *flags, int depth)
{
    for (int index = 0; index < count->plan->problem->n_indices; index++)
        count->holders[index] += flags[index];
    g_ptr_array_add(count->held, flags);
    tcx_ids_add(count->depths, depth);
    count->at_hand++;
}

static void check_move(const Count *count, const TcxPlanStep *step, const int *times)
{
    const TcxProblem *problem = count->plan->problem;
    const TcxMoves rule = count->plan->moves;
    gboolean picked = FALSE;
    int unsummed = 0;

    for (int index = 0; index < problem->n_indices; index++) {
        const gboolean open = index >= problem->n_output && count->holders[index] > 0;
        const gboolean closed = open && times[index] == count->holders[index];
        const gboolean summed = tcx_list_find(step->summed, index) >= 0;

        g_assert_true(rule == TCX_MOVES_SINGLE ? closed || !summed : closed == summed);
        g_assert_cmpint(tcx_list_find(step->result, index) >= 0, ==, times[index] > 0 && !summed);
        picked |= summed && times[index] == step->operands.n;
        unsummed += open;
    }

    const gboolean only_product = unsummed == 0 && step->operands.n == count->at_hand;

    if (rule == TCX_MOVES_PAIR)
        g_assert_true(step->operands.n == 2 || (step->operands.n == 1 && (picked || only_product)));
    else
        g_assert_true(only_product || (picked && (rule == TCX_MOVES_INDEX || step->summed.n == 1)));
}

static void count_step(Count *count, const TcxPlanStep *step, gboolean last)
{
    const TcxProblem *problem = count->plan->problem;
    g_autofree int *times = g_new0(int, problem->n_indices + 1);
    char *result = g_new0(char, problem->n_indices + 1);
    double madds = 1;
    int depth = 0;

    for (int i = 0; i < step->operands.n; i++) {
        const char *flags = count->held->pdata[step->operands.at[i]];

        g_assert_nonnull(flags);
        for (int index = 0; index < problem->n_indices; index++)
            times[index] += flags[index];
        depth = MAX(depth, g_array_index(count->depths, int, step->operands.at[i]));
    }
    check_move(count, step, times);
    g_assert_cmpint(step->level, >=, depth);
    for (int index = 0; index < problem->n_indices; index++) {
        const int loop = count->loops[index];

        result[index] = (char)(tcx_list_find(step->result, index) >= 0);
        count->holders[index] -= times[index];
        if (times[index] > 0)
            madds *= whole_size(count, index);
        else if (loop > 0 && loop <= step->level)
            madds *= ceil(whole_size(count, index) / (double)slice_of(count, loop)->chunk);
    }

    const double size = elements(count, result);

    count->alive = 0;
    for (guint operand = problem->n_inputs; operand < count->held->len; operand++)
        count->alive +=
            count->held->pdata[operand] ? elements(count, count->held->pdata[operand]) : 0;
    count->cost[TCX_OBJECTIVE_MEMORY] += last ? 0 : size;
    count->cost[TCX_OBJECTIVE_PEAK] = fmax(count->cost[TCX_OBJECTIVE_PEAK], count->alive + size);
    count->cost[TCX_OBJECTIVE_LARGEST] = fmax(count->cost[TCX_OBJECTIVE_LARGEST], last ? 0 : size);
    count->cost[TCX_OBJECTIVE_MADDS] += madds;
    for (int i = 0; i < step->operands.n; i++)
        g_clear_pointer(&count->held->pdata[step->operands.at[i]], g_free);
    count->at_hand -= step->operands.n;
    put_at_hand(count, result, step->level);
}

void recount_plan(const TcxPlan *plan)
{
    const TcxProblem *problem = plan->problem;
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) depths = tcx_ids_new();
    g_autofree int *holders = g_new0(int, problem->n_indices + 1);
    g_autofree int *loops = g_new0(int, problem->n_indices + 1);
    Count count = {plan, held, holders, loops, depths, .at_hand = 0};

    for (int loop = 1; loop <= (int)plan->slices->len; loop++)
        loops[slice_of(&count, loop)->index] = loop;
    for (const TcxInput *input = problem->inputs; input < problem->inputs + problem->n_inputs;
         input++) {
        char *flags = g_new0(char, problem->n_indices + 1);
        int depth = 0;

        for (int i = 0; i < input->n_indices; i++) {
            flags[input->indices[i]] = TRUE;
            depth = MAX(depth, loops[input->indices[i]]);
        }
        put_at_hand(&count, flags, depth);
    }
    for (int k = 0; k < tcx_plan_n_steps(plan); k++)
        count_step(&count, tcx_plan_step(plan, k), k == tcx_plan_n_steps(plan) - 1);

    g_assert_cmpint(count.at_hand, ==, 1);
    for (int index = 0; index < problem->n_indices; index++)
        g_assert_cmpint(holders[index], ==, index < problem->n_output);
    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++)
        g_assert_cmpfloat(
            fabs(tcx_count_to_double(plan->cost.of[objective]) - count.cost[objective]), <=,
            count.cost[objective] < 0x1p53 ? 0 : 1e-12 * count.cost[objective]);
}
