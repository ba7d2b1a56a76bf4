/* The cost model. The graph, the search and the plan all take their numbers from here. */
#pragma once

#include "engine/base/count.h"
#include "engine/problem/settings.h"

/* What a step, or several in a row, cost under each objective, in elements. Zero is no steps. */
typedef struct {
    TcxCount of[TCX_N_OBJECTIVES];
} TcxCost;

/* A step that makes `size` elements in `madds` multiply-adds while intermediates of `alive`
 * elements exist, its operands among them. The last step makes the output. */
static inline TcxCost tcx_cost_of_step(TcxCount size, TcxCount madds, TcxCount alive, gboolean last)
{
    const TcxCount intermediate = last ? tcx_count(0) : size;

    return (TcxCost){{
        [TCX_OBJECTIVE_MEMORY] = intermediate,
        [TCX_OBJECTIVE_PEAK] = tcx_count_add(alive, size),
        [TCX_OBJECTIVE_LARGEST] = intermediate,
        [TCX_OBJECTIVE_MADDS] = madds,
    }};
}

/* Whether an order costs what its dearest step does, and not the sum of its steps. */
static inline gboolean tcx_objective_is_bottleneck(TcxObjective objective)
{
    return objective == TCX_OBJECTIVE_PEAK || objective == TCX_OBJECTIVE_LARGEST;
}

static inline TcxObjective tcx_objective_tie_break(TcxObjective objective)
{
    return objective == TCX_OBJECTIVE_MADDS ? TCX_OBJECTIVE_MEMORY : TCX_OBJECTIVE_MADDS;
}

static inline TcxCount tcx_objective_join(TcxObjective objective, TcxCount a, TcxCount b)
{
    return tcx_objective_is_bottleneck(objective) ? tcx_count_max(a, b) : tcx_count_add(a, b);
}

static inline TcxCost tcx_cost_join(TcxCost a, TcxCost b)
{
    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++)
        a.of[objective] = tcx_objective_join(objective, a.of[objective], b.of[objective]);
    return a;
}

/* By the objective, then by its tie-break. */
static inline int tcx_cost_compare(const TcxCost *a, const TcxCost *b, TcxObjective objective)
{
    const TcxObjective second = tcx_objective_tie_break(objective);
    const int first = tcx_count_compare(a->of[objective], b->of[objective]);

    return first != 0 ? first : tcx_count_compare(a->of[second], b->of[second]);
}
