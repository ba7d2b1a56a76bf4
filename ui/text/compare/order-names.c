#include "ui/text/compare/order-names.h"

#include "ui/text/describe.h"

/* In characters. A longer name would be cut in every chart, and swamp the verdict. */
#define LONGEST_NAME 48

char *tcx_order_tag(const TcxRankedOrder *ranked_order)
{
    return ranked_order->rank > 0 ? g_strdup_printf("#%d", ranked_order->rank)
                                  : g_strdup("Your order");
}

static void append_tree(GString *text, const TcxPlan *plan, int operand)
{
    const TcxProblem *problem = plan->problem;
    const int k = operand - problem->n_inputs;

    if (k < 0) {
        g_string_append(text, tcx_problem_input_tensor(problem, operand)->name);
        return;
    }

    const TcxPlanStep *step = tcx_plan_step(plan, k);
    const gboolean inner = k < tcx_plan_n_steps(plan) - 1;
    g_autofree char *summed = tcx_describe_indices(problem, step->summed);

    g_string_append(text, inner ? "(" : "");
    if (step->operands.n == 1)
        g_string_append_printf(text, "Σ%s ", summed);
    for (int i = 0; i < step->operands.n; i++) {
        g_string_append(text, i > 0 ? "·" : "");
        append_tree(text, plan, step->operands.at[i]);
    }
    g_string_append(text, inner ? ")" : "");
}

static char *name_by_tree(const TcxRankedOrder *ranked_order)
{
    const TcxPlan *plan = ranked_order->plan;
    GString *text = g_string_new(NULL);

    append_tree(text, plan, plan->problem->n_inputs + tcx_plan_n_steps(plan) - 1);
    return g_string_free(text, FALSE);
}

static char *name_by_sums(const TcxRankedOrder *ranked_order)
{
    return tcx_describe_order(ranked_order->plan);
}

/* Names those that have none yet, where the name is short and no other order would get it. */
static void try_names(GStrv names, const TcxTopOrders *top_orders,
                      char *(*name)(const TcxRankedOrder *))
{
    const guint count = top_orders->orders->len;
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < count; i++) {
        const TcxRankedOrder *ranked_order = tcx_top_order(top_orders, i);

        g_ptr_array_add(
            tried, tcx_plan_n_steps(ranked_order->plan) < LONGEST_NAME ? name(ranked_order) : NULL);
    }
    for (guint i = 0; i < count; i++) {
        const char *own = tried->pdata[i];
        gboolean sound = !names[i] && own && g_utf8_strlen(own, -1) <= LONGEST_NAME;

        for (guint k = 0; sound && k < count; k++)
            sound = k == i || (g_strcmp0(tried->pdata[k], own) && g_strcmp0(names[k], own));
        if (sound)
            names[i] = g_strdup(own);
    }
}

GStrv tcx_order_names(const TcxTopOrders *top_orders)
{
    GStrv names = g_new0(char *, top_orders->orders->len + 1);

    try_names(names, top_orders, name_by_sums);
    try_names(names, top_orders, name_by_tree);
    for (guint i = 0; i < top_orders->orders->len; i++)
        names[i] = names[i] ? names[i] : tcx_order_tag(tcx_top_order(top_orders, i));
    return names;
}
