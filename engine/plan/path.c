#include "engine/plan/path.h"

char *tcx_path_format(const TcxPlan *plan, gboolean for_numpy)
{
    g_autoptr(GArray) at_hand = tcx_ids_range(plan->problem->n_inputs); /* which stays ascending */
    GString *text = g_string_new(for_numpy ? "['einsum_path', " : "[");

    for (int k = 0; k < tcx_plan_n_steps(plan); k++) {
        const TcxList operands = tcx_plan_step(plan, k)->operands;
        g_autoptr(GArray) places = tcx_ids_new();

        for (int i = 0; i < operands.n; i++)
            tcx_ids_add(places, tcx_ids_search(at_hand, operands.at[i]));
        tcx_ids_normalise(places);
        g_string_append(text, k > 0 ? ", (" : "(");
        for (guint i = 0; i < places->len; i++) {
            g_string_append_printf(text, i > 0 ? ", %d" : "%d", g_array_index(places, int, i));
            g_array_remove_index(at_hand, g_array_index(places, int, i) - i);
        }
        g_string_append(text, operands.n == 1 ? ",)" : ")");
        tcx_ids_add(at_hand, plan->problem->n_inputs + k);
    }
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}
