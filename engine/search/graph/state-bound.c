#include "engine/search/graph/state-bound.h"

static int find_group(int *groups, int input)
{
    for (; groups[input] != input; input = groups[input])
        groups[input] = groups[groups[input]];
    return input;
}

/* Indices that join two inputs each and form no ring can be summed or not in any combination, each
 * a state of its own. */
static int count_ringless(const TcxProblem *problem)
{
    g_autofree int *degrees = tcx_problem_count_holders(problem);
    g_autofree int *earlier = g_new0(int, problem->n_indices + 1); /* by index: a holder, plus 1 */
    g_autofree int *groups = g_new0(int, problem->n_inputs);
    int choices = 0;

    for (int input = 0; input < problem->n_inputs; input++) {
        groups[input] = input;
        for (int i = 0; i < problem->inputs[input].n_indices; i++) {
            const int index = problem->inputs[input].indices[i];

            if (index >= problem->n_output && degrees[index] == 2 && earlier[index] > 0) {
                const int group = find_group(groups, earlier[index] - 1);

                choices += group != input;
                groups[group] = input;
            }
            earlier[index] = input + 1;
        }
    }
    return choices;
}

/* So can indices that no input holds two of. */
static int count_strangers(const TcxProblem *problem)
{
    g_autofree int *degrees = tcx_problem_count_holders(problem);
    g_autofree gboolean *settled = g_new0(gboolean, problem->n_indices + 1);
    g_autofree gboolean *chosen = g_new0(gboolean, problem->n_indices + 1);
    int count = 0;

    for (const TcxInput *input = problem->inputs; input < problem->inputs + problem->n_inputs;
         input++) {
        int pick = -1;
        int held = 0;

        for (const int *index = input->indices; index < input->indices + input->n_indices;
             index++) {
            if (*index >= problem->n_output && !settled[*index] &&
                (pick < 0 || degrees[*index] < degrees[pick]))
                pick = *index;
            settled[*index] = TRUE;
            if (chosen[*index] && held++ > 0) {
                chosen[*index] = FALSE;
                count--;
            }
        }
        if (pick >= 0 && held == 0) {
            chosen[pick] = TRUE;
            count++;
        }
    }
    return count;
}

int tcx_count_free_sums(const TcxProblem *problem)
{
    const int ringless = count_ringless(problem);
    const int strangers = count_strangers(problem);

    return MAX(ringless, strangers);
}
