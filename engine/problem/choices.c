#include "engine/problem/choices.h"

#include "engine/problem/path.h"
#include "engine/problem/scanner.h"

static gboolean read_number(TcxScanner *scanner, const char *what, int *number, GError **error)
{
    const gboolean negative = tcx_scanner_accept(scanner, "-");

    if (!g_ascii_isdigit(MIN(tcx_scanner_next(scanner), G_MAXINT8)))
        return tcx_scanner_expected(scanner, what, error);

    const char *start = scanner->source->text + scanner->at;
    char *end = NULL;
    const guint64 value = g_ascii_strtoull(start, &end, 10);

    scanner->at += end - start;
    *number = (int)MIN(value, G_MAXINT) * (negative ? -1 : 1);
    return TRUE;
}

/* From each name to its index plus one. */
static GHashTable *number_summed_indices(const TcxProblem *problem)
{
    GHashTable *numbers = g_hash_table_new(g_str_hash, g_str_equal);

    for (int index = problem->n_output; index < problem->n_indices; index++)
        g_hash_table_insert(numbers, problem->indices[index].name, GINT_TO_POINTER(index + 1));
    return numbers;
}

static gboolean read_pick(TcxScanner *scanner, GHashTable *numbers, int *pick, GError **error)
{
    TcxSpan span;

    if (tcx_scanner_next(scanner) == 0)
        return tcx_scanner_expected(scanner, "the index that the step sums", error);

    g_autofree char *name = tcx_scanner_label(scanner, &span);

    *pick = GPOINTER_TO_INT(g_hash_table_lookup(numbers, name)) - 1;
    return *pick >= 0 || tcx_source_fail(scanner->source, span, error,
                                         "in @steps, %s is not a summed index", name);
}

/* `at_hand` has a flag for each operand so far. */
static gboolean read_operand(TcxScanner *scanner, GByteArray *at_hand, GArray *operands,
                             GError **error)
{
    const gsize start = scanner->at;
    int operand = 0;

    if (!read_number(scanner, "the number of an operand", &operand, error))
        return FALSE;
    if (operand < 0 || operand >= (int)at_hand->len || !at_hand->data[operand])
        return tcx_source_fail(scanner->source, (TcxSpan){start, scanner->at}, error,
                               "in @steps, operand %d %s; correct the line or delete it", operand,
                               operand < 0 || operand >= (int)at_hand->len ? "does not exist yet"
                                                                           : "is used twice");
    at_hand->data[operand] = FALSE;
    g_array_append_val(operands, operand);
    tcx_scanner_accept(scanner, ",");
    return TRUE;
}

static void clear_step(gpointer step)
{
    g_array_unref(((TcxForcedStep *)step)->operands);
}

GArray *tcx_forced_steps_new(void)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(TcxForcedStep));

    g_array_set_clear_func(steps, clear_step);
    return steps;
}

TcxForcedStep *tcx_forced_steps_add(GArray *steps, gboolean from_path)
{
    const TcxForcedStep empty = {g_array_new(FALSE, FALSE, sizeof(int)), -1, from_path};

    g_array_append_val(steps, empty);
    return &g_array_index(steps, TcxForcedStep, steps->len - 1);
}

static gboolean read_steps(TcxScanner *scanner, TcxProblem *problem, GError **error)
{
    g_autoptr(GByteArray) at_hand = g_byte_array_new();
    g_autoptr(GHashTable) summed = number_summed_indices(problem);

    memset(g_byte_array_set_size(at_hand, problem->n_inputs)->data, TRUE, problem->n_inputs);
    problem->steps = tcx_forced_steps_new();
    do {
        if (!tcx_scanner_accept(scanner, "("))
            return tcx_scanner_expected(scanner, "a step, such as (0 3)", error);

        TcxForcedStep *step = tcx_forced_steps_add(problem->steps, FALSE);

        do {
            if (!read_operand(scanner, at_hand, step->operands, error))
                return FALSE;
        } while (tcx_scanner_next(scanner) != ')' && tcx_scanner_peek(scanner) != ':' &&
                 tcx_scanner_peek(scanner) != 0);
        if (tcx_scanner_accept(scanner, ":") && !read_pick(scanner, summed, &step->pick, error))
            return FALSE;
        if (!tcx_scanner_accept(scanner, ")"))
            return tcx_scanner_expected(scanner, "\")\"", error);
        tcx_scanner_accept(scanner, ",");
        g_byte_array_append(at_hand, &(guint8){TRUE}, 1);
    } while (tcx_scanner_next(scanner) != 0);
    return TRUE;
}

/* A place for a tensor that is gone does no harm, and is passed over. */
static gboolean read_places(TcxScanner *scanner, TcxProblem *problem, GError **error)
{
    static const char what[] = "a place, such as 0:120,40";

    problem->places = g_array_new(FALSE, FALSE, sizeof(TcxPlace));
    while (tcx_scanner_next(scanner) != 0) {
        TcxPlace place = {0};

        if (!read_number(scanner, what, &place.input, error) ||
            !(tcx_scanner_accept(scanner, ":") || tcx_scanner_expected(scanner, what, error)) ||
            !read_number(scanner, what, &place.x, error) ||
            !(tcx_scanner_accept(scanner, ",") || tcx_scanner_expected(scanner, what, error)) ||
            !read_number(scanner, what, &place.y, error))
            return FALSE;
        place.x = CLAMP(place.x, -TCX_MAX_PLACE, TCX_MAX_PLACE);
        place.y = CLAMP(place.y, -TCX_MAX_PLACE, TCX_MAX_PLACE);
        if (place.input >= 0 && place.input < problem->n_inputs)
            g_array_append_val(problem->places, place);
    }
    return TRUE;
}

static TcxScanner scan_value(const TcxSource *source, const TcxEntry *entry)
{
    return (TcxScanner){(TcxSource *)source, entry->value_span.start, entry->value_span.end};
}

gboolean tcx_choices_read(TcxProblem *problem, const TcxSource *source, GError **error)
{
    const TcxEntry *steps = tcx_source_find(source, TCX_ENTRY_SETTING, TCX_STEPS_SETTING);
    const TcxEntry *places = tcx_source_find(source, TCX_ENTRY_SETTING, TCX_PLACES_SETTING);

    if (source->path && !steps)
        tcx_path_follow(problem, source->path);
    return (!steps || read_steps((TcxScanner[]){scan_value(source, steps)}, problem, error)) &&
           (!places || read_places((TcxScanner[]){scan_value(source, places)}, problem, error));
}

void tcx_choices_append_step(GString *text, const int *operands, int n_operands, const char *pick)
{
    g_string_append(text, text->len > 0 ? " (" : "(");
    for (int i = 0; i < n_operands; i++)
        g_string_append_printf(text, i > 0 ? " %d" : "%d", operands[i]);
    if (pick)
        g_string_append_printf(text, ": %s", pick);
    g_string_append_c(text, ')');
}

char *tcx_choices_format_steps(const GArray *steps, const TcxProblem *problem)
{
    GString *text = g_string_new(NULL);

    for (guint k = 0; k < steps->len; k++) {
        const TcxForcedStep *step = &g_array_index(steps, TcxForcedStep, k);

        tcx_choices_append_step(text, (gconstpointer)step->operands->data, (int)step->operands->len,
                                step->pick < 0 ? NULL : problem->indices[step->pick].name);
    }
    return g_string_free(text, FALSE);
}

char *tcx_choices_format_places(const GArray *places)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < places->len; i++) {
        const TcxPlace *place = &g_array_index(places, TcxPlace, i);

        g_string_append_printf(text, "%s%d:%d,%d", i > 0 ? " " : "", place->input, place->x,
                               place->y);
    }
    return g_string_free(text, FALSE);
}
