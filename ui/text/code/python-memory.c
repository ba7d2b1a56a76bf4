#include "ui/text/code/python-memory.h"

#include "engine/base/format.h"
#include "engine/plan/sliced.h"

/* An einsum may conjugate, sum and transpose each of its tensors, each time into a new array. */
#define COPIES 4

/* Python's own objects take more than this. */
#define LEAST_BLOCK 256

static double count_spare(const TcxPlan *plan, TcxCount held)
{
    const TcxProblem *problem = plan->problem;

    return (double)problem->settings.memory_limit /
               (double)tcx_dtype_size(problem->settings.dtype) -
           tcx_count_to_double(tcx_count_add(tcx_problem_inputs_size(problem), held));
}

gboolean tcx_python_check_limit(const TcxPlan *plan, GError **error)
{
    const TcxProblem *problem = plan->problem;

    if (problem->settings.memory_limit == 0 || count_spare(plan, tcx_plan_held(plan)) >= 0)
        return TRUE;

    g_autofree char *needed = tcx_format_enough_bytes(tcx_problem_bytes(
        problem, tcx_count_add(tcx_problem_inputs_size(problem), tcx_plan_held(plan))));
    g_autofree char *limit = tcx_format_size((double)problem->settings.memory_limit);

    return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                    "in Python this order needs %s, and the limit is %s, since Python can neither "
                    "fuse steps nor share tensors among ranks; raise the limit",
                    needed, limit);
}

/* With three or more operands, torch makes products that may hold any of the indices, and numpy
 * makes a buffer for each operand that is as long as its loop, up to a point. */
static double count_copied(const TcxPlan *plan, int k)
{
    const TcxPlanStep *step = tcx_plan_step(plan, k);
    TcxCount elements = step->size;

    if (step->operands.n > 2) {
        const TcxCount summed = tcx_problem_size(plan->slice, step->summed.at, step->summed.n);

        return tcx_count_to_double(step->size) * tcx_count_to_double(summed);
    }
    for (int i = 0; i < step->operands.n; i++) {
        const TcxList indices = tcx_plan_operand_indices(plan, step->operands.at[i]);

        elements = tcx_count_add(elements, tcx_problem_size(plan->slice, indices.at, indices.n));
    }
    return tcx_count_to_double(elements);
}

gint64 *tcx_python_choose_blocks(const TcxPlan *plan)
{
    g_autofree TcxCount *held = tcx_plan_list_held(plan);
    gint64 *blocks = g_new0(gint64, tcx_plan_n_steps(plan));

    for (int k = 0; plan->problem->settings.memory_limit > 0 && k < tcx_plan_n_steps(plan); k++) {
        const int copies = MAX(COPIES, tcx_plan_step(plan, k)->operands.n + 2);
        const double room = MAX(count_spare(plan, held[k]) / copies, LEAST_BLOCK);

        blocks[k] = count_copied(plan, k) > room ? (gint64)room : 0;
    }
    return blocks;
}

void tcx_python_append_block_function(GString *text, gboolean for_torch)
{
    g_string_append_printf(
        text,
        "def einsum_in_blocks(block, subscripts, *operands, conjugated=(), out=None):\n"
        "    \"\"\"Adds an einsum to out, in blocks of so many elements, to keep its copies "
        "small.\"\"\"\n"
        "    terms = subscripts.replace(\"->\", \",\").split(\",\")\n"
        "    sizes = {i: n for term, one in zip(terms, operands) for i, n in zip(term, "
        "one.shape)}\n"
        "    if out is None:\n"
        "        shape = [sizes[i] for i in terms[-1]]\n"
        "        out = %s\n"
        "    elements = sum(one.%s for one in (*operands, out))\n"
        "    if len(operands) > 2:\n"
        "        elements = max(elements, math.prod(sizes.values()))\n"
        "    if elements <= block:\n"
        "        some = [one.conj() if k in conjugated else one for k, one in "
        "enumerate(operands)]\n"
        "        out += %s\n"
        "        return out\n"
        "    longest = max(sizes, key=sizes.get)\n"
        "    for half in slice(sizes[longest] // 2), slice(sizes[longest] // 2, None):\n"
        "        *some, part = [\n"
        "            one[(*[half if i == longest else slice(None) for i in term], ...)]\n"
        "            for term, one in zip(terms, (*operands, out))\n"
        "        ]\n"
        "        einsum_in_blocks(block, subscripts, *some, conjugated=conjugated, out=part)\n"
        "    return out\n\n\n",
        for_torch ? "operands[0].new_zeros(shape)"
                  : "np.zeros(shape, np.result_type(*[one.dtype for one in operands]))",
        for_torch ? "numel()" : "size",
        for_torch ? "torch.einsum(subscripts, *some)"
                  : "np.einsum(subscripts, *some, optimize=len(some) == 2)");
}
