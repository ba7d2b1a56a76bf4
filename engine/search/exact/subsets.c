#include "engine/search/exact/subsets.h"

#include "engine/search/exact/joins.h"
#include "engine/search/plan-builder.h"

#include <math.h>

/* Only a chain could be solved with more, and it has half a million subsets then. */
#define MOST_INPUTS 1024

/* The product of two such counts is still a double. */
#define MOST_COUNT 1e150

/* A bound comes from a plan, whose sums were rounded in another sequence. */
#define SLACK (1 + 1e-12)

gboolean tcx_subsets_apply(const TcxProblem *problem, TcxMoves rule, const TcxCost *bound)
{
    gboolean applies = rule != TCX_MOVES_SINGLE && problem->n_inputs > 1 &&
                       problem->n_inputs <= MOST_INPUTS &&
                       tcx_count_to_double(bound->of[TCX_OBJECTIVE_MADDS]) < MOST_COUNT;

    for (int index = 0; applies && index < problem->n_indices; index++)
        applies = problem->indices[index].size > 0;
    return applies;
}

/* Returns the operand. It recurses no deeper than there are inputs. */
static int write_steps(const TcxLabels *labels, int id, TcxPlanBuilder *builder)
{
    const TcxSubsetLabel *label = &labels->labels[id];
    g_autoptr(GArray) operands = tcx_ids_new();

    for (int i = 0; i < label->n_operands; i++)
        tcx_ids_add(operands,
                    write_steps(labels,
                                g_array_index(labels->operands, int, label->first_operand + i),
                                builder));
    return operands->len > 0 ? tcx_plan_builder_multiply(builder, tcx_ids_list(operands))
                             : label->subset;
}

static GPtrArray *search(const TcxQuery *query, TcxMoves rule, TcxLabels settings,
                         const TcxBudget *budget, double *reached)
{
    g_auto(TcxLabels) labels = settings;
    g_autoptr(GPtrArray) plans = tcx_plans_new();

    tcx_labels_init(&labels, query->problem);

    g_autoptr(TcxJoiner) joiner = tcx_joiner_new(&labels, rule, budget);
    const TcxSets *sets = &labels.sets;

    while ((int)plans->len < query->n_plans) {
        const TcxHeapItem next = tcx_labels_settle(&labels);

        if (next.id == TCX_NO_LABEL)
            break;
        *reached = next.key;
        if (tcx_set_first(tcx_sets_holders(sets, sets->n_bundles),
                          tcx_sets_get(sets, labels.labels[next.id].subset)->words, TRUE,
                          sets->input_words) < 0) {
            g_autoptr(TcxPlanBuilder) builder =
                tcx_plan_builder_new(query->problem, rule, query->objective);

            write_steps(&labels, next.id, builder);
            g_ptr_array_add(plans, tcx_plan_builder_finish(builder));
            tcx_plan_schedule(plans->pdata[plans->len - 1]);
        } else if (!tcx_joiner_add(joiner, next)) {
            return NULL;
        }
    }
    return g_steal_pointer(&plans);
}

/* Under a limit the search without traversals is much quicker, and its answer stands if it fits. */
GPtrArray *tcx_subsets_search(const TcxQuery *query, TcxMoves rule, const TcxCost *bound,
                              const TcxBudget *budget, double *reached)
{
    TcxLabels settings = {
        .objective = query->objective,
        .n_plans = query->n_plans,
        .bound = bound ? tcx_count_to_double(bound->of[query->objective]) * SLACK : INFINITY,
        .peak_limit = query->peak_limit ? tcx_count_to_double(*query->peak_limit) : INFINITY,
        .traversals = query->objective == TCX_OBJECTIVE_PEAK,
    };
    g_autoptr(GPtrArray) plans = search(query, rule, settings, budget, reached);

    for (guint i = 0; plans && !settings.traversals && i < plans->len; i++) {
        if (!tcx_query_admits(query, &tcx_plans_get(plans, i)->cost)) {
            settings.traversals = TRUE;
            return search(query, rule, settings, budget, reached);
        }
    }
    return g_steal_pointer(&plans);
}
