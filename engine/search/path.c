#include "engine/search/path.h"

#include "engine/problem/choices.h"
#include "engine/problem/scanner.h"
#include "engine/search/draft.h"

#define NUMPY_MARK "einsum_path"

static GArray *list_inputs(const TcxProblem *problem)
{
    GArray *operands = tcx_ids_new();

    for (int input = 0; input < problem->n_inputs; input++)
        tcx_ids_add(operands, input);
    return operands;
}

/* Returns its partner, or NULL. */
static const char *open_bracket(TcxScanner *scanner)
{
    return tcx_scanner_accept(scanner, "(") ? ")" : tcx_scanner_accept(scanner, "[") ? "]" : NULL;
}

/* The places of one step, ascending. */
static gboolean read_places(TcxScanner *scanner, int n_at_hand, GArray *places, GError **error)
{
    const char *close = open_bracket(scanner);
    const gsize first = scanner->at;

    if (!close)
        return tcx_scanner_expected(scanner, "a step, such as (0, 1)", error);
    do {
        if (!g_ascii_isdigit(MIN(tcx_scanner_next(scanner), G_MAXINT8)))
            return tcx_scanner_expected(scanner, "the place of an operand, from 0", error);

        const gsize start = scanner->at;
        char *end = NULL;
        const guint64 place = g_ascii_strtoull(scanner->source->text + start, &end, 10);

        scanner->at = end - scanner->source->text;
        if (place >= (guint64)n_at_hand)
            return tcx_source_fail(scanner->source, (TcxSpan){start, scanner->at}, error,
                                   "the places at this step go from 0 to %d, since each step takes "
                                   "its operands out of the list and adds its result",
                                   n_at_hand - 1);
        tcx_ids_add(places, (int)place);
        tcx_scanner_accept(scanner, ",");
    } while (!tcx_scanner_accept(scanner, close));

    const guint named = places->len;

    tcx_ids_normalise(places);
    return places->len == named || tcx_source_fail(scanner->source, (TcxSpan){first, scanner->at},
                                                   error, "this step names one place twice");
}

static gboolean has_own_sum(const TcxDraft *draft, int operand)
{
    const TcxPlan *plan = tcx_draft_plan(draft);
    const TcxList indices = tcx_plan_operand_indices(plan, operand);

    for (int i = 0; i < indices.n; i++) {
        if (indices.at[i] >= plan->problem->n_output &&
            tcx_draft_count_holders(draft, indices.at[i]) == 1)
            return TRUE;
    }
    return FALSE;
}

/* One operand with nothing to sum only goes to the end of the list. */
static void take(TcxDraft *draft, GArray *at_hand, TcxList places, GArray *steps)
{
    g_autoptr(GArray) operands = tcx_ids_new();

    for (int i = places.n - 1; i >= 0; i--) {
        tcx_ids_add(operands, g_array_index(at_hand, int, places.at[i]));
        g_array_remove_index(at_hand, places.at[i]);
    }

    const TcxList taken = tcx_ids_list(operands);

    if (taken.n == 1 && !has_own_sum(draft, taken.at[0])) {
        tcx_ids_add(at_hand, taken.at[0]);
        return;
    }

    const TcxGivenStep step = {g_array_ref(operands), .pick = -1, .from_path = TRUE};

    tcx_ids_add(at_hand, tcx_draft_multiply(draft, taken));
    g_array_append_val(steps, step);
}

static gboolean read_steps(TcxScanner *scanner, TcxProblem *problem, GArray *steps, GError **error)
{
    g_autoptr(TcxDraft) draft = tcx_draft_new(problem, TCX_MOVES_PAIR, TCX_OBJECTIVE_MADDS);
    g_autoptr(GArray) at_hand = list_inputs(problem);
    const char *close = open_bracket(scanner);

    if (!close)
        return tcx_scanner_expected(scanner, "a path, such as [(0, 1), (0, 1)]", error);
    if (tcx_scanner_accept(scanner, "'" NUMPY_MARK "'") ||
        tcx_scanner_accept(scanner, "\"" NUMPY_MARK "\""))
        tcx_scanner_accept(scanner, ",");
    while (!tcx_scanner_accept(scanner, close)) {
        g_autoptr(GArray) places = tcx_ids_new();

        if (!read_places(scanner, (int)at_hand->len, places, error))
            return FALSE;
        take(draft, at_hand, tcx_ids_list(places), steps);
        tcx_scanner_accept(scanner, ",");
    }
    return tcx_scanner_next(scanner) == 0 ||
           tcx_scanner_expected(scanner, "nothing after the path", error);
}

gboolean tcx_path_apply(TcxProblem *problem, const char *text, GError **error)
{
    g_autoptr(TcxSource) source = tcx_source_new(text);
    g_autoptr(GArray) steps = tcx_given_steps_new();

    source->file = g_strdup("the path");
    if (!read_steps(&(TcxScanner){source, 0, strlen(text)}, problem, steps, error))
        return FALSE;
    g_clear_pointer(&problem->steps, g_array_unref);
    problem->steps = steps->len > 0 ? g_steal_pointer(&steps) : NULL;
    return TRUE;
}

char *tcx_path_format(const TcxPlan *plan, gboolean for_numpy)
{
    g_autoptr(GArray) at_hand = list_inputs(plan->problem); /* which stays ascending */
    GString *text = g_string_new(for_numpy ? "['" NUMPY_MARK "', " : "[");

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
