#include "engine/problem/spaces.h"

#define NO_BREAK_SPACE 0xa0

/* A reading takes the spaces of one kind, and of the kinds before it, for labels. */
typedef enum {
    NO_SPACE,
    BREAKING,
    NARROW_NO_BREAK, /* U+2007 and U+202F */
    NO_BREAK,        /* which get_symbol() never gives */
    N_KINDS,
} Kind;

static Kind kind_of(const char *label)
{
    const gunichar c = g_utf8_get_char(label);

    if (!tcx_label_is_space(label))
        return NO_SPACE;
    return c == NO_BREAK_SPACE ? NO_BREAK : c == 0x2007 || c == 0x202f ? NARROW_NO_BREAK : BREAKING;
}

/* Clears the readings under which the term has not the axes that its shape has. */
static void rule_out(const TcxTensorRef *ref, const TcxTensor *tensor, gboolean possible[N_KINDS])
{
    const gboolean ellipsis = tcx_tensor_ref_holds(ref, TCX_ELLIPSIS);

    for (Kind reading = 0; tensor->shape && reading < N_KINDS; reading++) {
        int named = -ellipsis;

        for (guint i = 0; i < ref->labels->len; i++)
            named += kind_of(tcx_tensor_ref_label(ref, i)->name) <= reading;
        possible[reading] &= ellipsis ? named <= tensor->rank : named == tensor->rank;
    }
}

/* From each space in the factors to its first label. */
static GHashTable *list_spaces(const TcxSource *source, gboolean *has_ellipsis)
{
    GHashTable *spaces = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint t = source->factors->len; t-- > 0;) {
        const TcxTensorRef *ref = source->factors->pdata[t];

        for (guint i = 0; i < ref->labels->len; i++) {
            const TcxLabel *label = tcx_tensor_ref_label(ref, i);

            if (tcx_label_is_space(label->name)) {
                g_hash_table_insert(spaces, label->name, (gpointer)label);
                *has_ellipsis |= tcx_tensor_ref_holds(ref, TCX_ELLIPSIS);
            }
        }
    }
    return spaces;
}

gboolean tcx_find_blanks(const TcxSource *source, const TcxProblem *problem, GHashTable *blanks,
                         GError **error)
{
    gboolean has_ellipsis = FALSE;
    g_autoptr(GHashTable) spaces = list_spaces(source, &has_ellipsis);
    g_autoptr(GList) labels = g_hash_table_get_values(spaces);
    gboolean possible[N_KINDS] = {TRUE, TRUE, TRUE, TRUE};

    for (guint i = 0; i < source->output->labels->len; i++) {
        char *name = tcx_tensor_ref_label(source->output, i)->name;

        if (tcx_label_is_space(name) && !g_hash_table_contains(spaces, name))
            g_hash_table_add(blanks, name);
    }
    for (int input = 0; labels && input < problem->n_inputs; input++)
        rule_out(source->factors->pdata[input], tcx_problem_input_tensor(problem, input), possible);

    for (const GList *item = labels; item; item = item->next) {
        const TcxLabel *label = item->data;
        const Kind kind = kind_of(label->name);
        gboolean may_be_blank = FALSE;
        gboolean may_be_label = FALSE;

        for (Kind reading = 0; reading < N_KINDS; reading++)
            *(reading < kind ? &may_be_blank : &may_be_label) |= possible[reading];
        if (may_be_blank != may_be_label) {
            if (may_be_blank)
                g_hash_table_add(blanks, label->name);
        } else if (tcx_source_find(source, TCX_ENTRY_SIZE, label->name)) {
            continue;
        } else if (kind == NO_BREAK || (kind == NARROW_NO_BREAK && !has_ellipsis && may_be_blank)) {
            g_hash_table_add(blanks, label->name);
        } else {
            return tcx_source_fail(
                source, label->span, error,
                "the space U+%04X may be a label or a blank, and %s; delete it if it is a blank, "
                "and %s if it is a label",
                g_utf8_get_char(label->name),
                may_be_blank ? "no shape tells which" : "neither suits all the shapes",
                may_be_blank ? "give it a size or another letter" : "check the shapes");
        }
    }
    return TRUE;
}

void tcx_source_drop_blanks(TcxSource *source, const TcxProblem *draft)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);

    for (int index = 0; draft && index < draft->n_indices; index++) {
        if (tcx_label_is_space(draft->indices[index].name))
            g_hash_table_add(indices, draft->indices[index].name);
    }
    for (guint t = 0; source->is_einsum && t <= source->factors->len; t++) {
        TcxTensorRef *ref = t < source->factors->len ? source->factors->pdata[t] : source->output;

        for (guint i = ref->labels->len; i-- > 0;) {
            const char *name = tcx_tensor_ref_label(ref, i)->name;

            if (kind_of(name) >= (draft ? BREAKING : NO_BREAK) &&
                !g_hash_table_contains(indices, name))
                g_array_remove_index(ref->labels, i);
        }
    }
}
