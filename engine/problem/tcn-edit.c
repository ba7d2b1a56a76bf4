#include "engine/problem/tcn-edit.h"

#include "engine/problem/choices.h"
#include "engine/problem/equation.h"
#include "engine/problem/npy.h"
#include "engine/problem/problem.h"
#include "engine/problem/tcn.h"

#include <gio/gio.h>

static gboolean splice(TcxSource **source, TcxSpan span, const char *replacement, GError **error)
{
    const char *old = (*source)->text;
    g_autofree char *text =
        g_strdup_printf("%.*s%s%s", (int)span.start, old, replacement, old + span.end);
    TcxSource *edited = tcx_tcn_parse(text, NULL, error);

    if (!edited)
        return FALSE;
    edited->folder = g_strdup((*source)->folder);
    tcx_source_free(*source);
    *source = edited;
    return TRUE;
}

/* An edit of several splices works on a copy, so that a late failure undoes the early ones. */
TcxSource *tcx_edit_copy(const TcxSource *source)
{
    TcxSource *twin = tcx_tcn_parse(source->text, NULL, NULL);

    twin->folder = g_strdup(source->folder);
    return twin;
}

static gboolean adopt(TcxSource **source, TcxSource **edited)
{
    tcx_source_free(*source);
    *source = g_steal_pointer(edited);
    return TRUE;
}

/* An entry with the separator that it no longer needs, or with its line if it is alone there. */
static TcxSpan removal(const char *text, TcxSpan span)
{
    gsize start = span.start;
    gsize end = span.end + strspn(text + span.end, " \t,;");

    if (!strchr("\r\n#", text[end]))
        return (TcxSpan){start, end};
    while (start > 0 && strchr(" \t,;", text[start - 1]))
        start--;
    if (start > 0 && !strchr("\r\n", text[start - 1]))
        return (TcxSpan){start, span.end};
    end += text[end] == '\r';
    end += text[end] == '\n';
    return (TcxSpan){start, end};
}

static char *quote(const char *path)
{
    GString *text = g_string_new(path);

    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_prepend_c(text, '"');
    g_string_append_c(text, '"');
    return g_string_free(text, FALSE);
}

static const char *newline_of(const char *text)
{
    return strstr(text, "\r\n") ? "\r\n" : "\n";
}

/* A size joins the last size. Anything else gets a line at the end. */
static gboolean add_entry(TcxSource **source, TcxEntryKind kind, const char *name,
                          const char *value, GError **error)
{
    const GArray *entries = (*source)->entries;
    const char *text = (*source)->text;

    for (guint i = entries->len; kind == TCX_ENTRY_SIZE && i-- > 0;) {
        const TcxEntry *last = &g_array_index(entries, TcxEntry, i);

        if (last->kind == TCX_ENTRY_SIZE) {
            g_autofree char *entry = g_strdup_printf(", %s = %s", name, value);

            return splice(source, (TcxSpan){last->span.end, last->span.end}, entry, error);
        }
    }

    const gboolean setting = kind == TCX_ENTRY_SETTING;
    const char *newline = newline_of(text);
    g_autofree char *line =
        g_strconcat(g_str_has_suffix(text, "\n") ? "" : newline, setting ? "@" : "", name,
                    setting ? " " : " = ", value, newline, NULL);

    return splice(source, (TcxSpan){strlen(text), strlen(text)}, line, error);
}

static void remove_entries(TcxSource **source, TcxEntryKind kind, const char *name, guint from)
{
    for (guint i = (*source)->entries->len; i-- > from;) {
        const TcxEntry *entry = &g_array_index((*source)->entries, TcxEntry, i);

        if (entry->kind == kind && g_str_equal(entry->name, name))
            splice(source, removal((*source)->text, entry->span), "", NULL);
    }
}

static gboolean check_value(const char *value, GError **error)
{
    return (g_utf8_validate(value, -1, NULL) && !strpbrk(value, "\r\n")) ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "a problem file cannot hold a name that has a line break or is not UTF-8");
}

gboolean tcx_edit_entry(TcxSource **source, TcxEntryKind kind, const char *name, const char *value,
                        GError **error)
{
    g_autofree char *own_name = g_strdup(name);

    if (!value) {
        remove_entries(source, kind, own_name, 0);
        return TRUE;
    }
    if (!check_value(value, error))
        return FALSE;

    g_autofree char *written = kind == TCX_ENTRY_DATA ? quote(value) : g_strdup(value);
    const TcxEntry *entry = tcx_source_find(*source, kind, own_name);

    if (!entry)
        return add_entry(source, kind, own_name, written, error);

    guint position = entry - &g_array_index((*source)->entries, TcxEntry, 0);

    if (!splice(source, entry->value_span, written, error))
        return FALSE;
    remove_entries(source, kind, own_name, position + 1);
    return TRUE;
}

/* Relative for a file below `folder`, so that the two can be moved together. */
static char *path_from(const char *folder, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFile) base = folder ? g_file_new_for_path(folder) : NULL;
    char *relative = base ? g_file_get_relative_path(base, file) : NULL;

    return relative ? relative : g_file_get_path(file);
}

gboolean tcx_edit_attach(TcxSource **source, const char *tensor, const char *path, GError **error)
{
    g_auto(TcxNpyHeader) header = {0};
    g_autoptr(TcxSource) edited = tcx_edit_copy(*source);
    g_autofree char *written = path_from((*source)->folder, path);

    if (!tcx_npy_read_header(path, &header, error) ||
        !tcx_edit_entry(&edited, TCX_ENTRY_DATA, tensor, written, error))
        return FALSE;

    for (guint i = 0; i < (*source)->factors->len; i++) {
        const TcxTerm *factor = (*source)->factors->pdata[i];

        if (!g_str_equal(factor->name, tensor) || factor->labels->len != header.shape->len)
            continue;
        for (guint axis = 0; axis < factor->labels->len; axis++) {
            const char *index = tcx_term_label(factor, axis)->name;
            const TcxEntry *size = tcx_source_find(edited, TCX_ENTRY_SIZE, index);

            if (size && size->size != g_array_index(header.shape, gint64, axis))
                remove_entries(&edited, TCX_ENTRY_SIZE, index, 0);
        }
    }
    return adopt(source, &edited);
}

gboolean tcx_edit_detach(TcxSource **source, const char *tensor, GError **error)
{
    g_autoptr(TcxProblem) before = tcx_problem_draft(*source, NULL);

    tcx_edit_entry(source, TCX_ENTRY_DATA, tensor, NULL, NULL);

    g_autoptr(TcxProblem) after = tcx_problem_draft(*source, NULL);

    for (int index = 0; before && after && index < after->n_indices; index++) {
        if (after->indices[index].size < 0 && before->indices[index].size >= 0) {
            g_autofree char *size =
                g_strdup_printf("%" G_GINT64_FORMAT, before->indices[index].size);

            if (!tcx_edit_entry(source, TCX_ENTRY_SIZE, after->indices[index].name, size, error))
                return FALSE;
        }
    }
    return TRUE;
}

static void drop_unheld_output_indices(TcxSource *source)
{
    for (guint i = source->output->labels->len; i-- > 0;) {
        if (!tcx_source_has_index(source, tcx_term_label(source->output, i)->name))
            g_array_remove_index(source->output->labels, i);
    }
}

static gboolean same_labels(const TcxTerm *a, const TcxTerm *b)
{
    gboolean same = a->labels->len == b->labels->len;

    for (guint i = 0; same && i < a->labels->len; i++)
        same = tcx_term_holds(b, tcx_term_label(a, i)->name) &&
               tcx_term_holds(a, tcx_term_label(b, i)->name);
    return same;
}

static gboolean changes_indices(const TcxSource *before, const TcxSource *after)
{
    gboolean same =
        before->factors->len == after->factors->len && same_labels(before->output, after->output);

    for (guint i = 0; same && i < before->factors->len; i++)
        same = same_labels(before->factors->pdata[i], after->factors->pdata[i]);
    return !same;
}

/* A call may run over several lines, whose comments then go above the equation. */
static char *format_in_place(const TcxSource *source)
{
    g_autofree char *equation = tcx_equation_format(source->output, source->factors);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < source->comments->len; i++) {
        const TcxSpan span = g_array_index(source->comments, TcxSpan, i);

        if (span.start > source->equation.start && span.start < source->equation.end) {
            g_string_append_len(text, source->text + span.start, (gssize)(span.end - span.start));
            g_string_append(text, newline_of(source->text));
        }
    }
    return g_string_free(g_string_append(text, equation), FALSE);
}

gboolean tcx_edit_term(TcxSource **source, int position, const char *term, GError **error)
{
    g_autoptr(TcxSource) edited = tcx_edit_copy(*source);
    GPtrArray *factors = edited->factors;
    TcxTerm *parsed = term ? tcx_equation_parse_term(term, error) : NULL;
    g_autofree char *new_name = parsed ? g_strdup(parsed->name) : NULL;
    const char *old_name = NULL;

    if (term && !parsed)
        return FALSE;
    if (!term && factors->len == 1)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "an equation needs at least one tensor");

    if (parsed && position == TCX_EDIT_OUTPUT) {
        tcx_term_free(edited->output);
        edited->output = parsed;
    } else {
        if (position < (int)factors->len) {
            old_name = ((TcxTerm *)(*source)->factors->pdata[position])->name;
            g_ptr_array_remove_index(factors, position);
        }
        if (parsed)
            g_ptr_array_insert(factors, position, parsed);
    }
    if (!term)
        drop_unheld_output_indices(edited);

    g_autofree char *equation = format_in_place(edited);

    if (!splice(&edited, edited->equation, equation, NULL))
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "this einsum string has no equation form; edit it in the text");

    /* A call may have named the data type. */
    if (edited->settings.dtype != (*source)->settings.dtype &&
        !tcx_edit_entry(&edited, TCX_ENTRY_SETTING, "dtype",
                        tcx_dtype_names[(*source)->settings.dtype], error))
        return FALSE;
    if (changes_indices(*source, edited))
        remove_entries(&edited, TCX_ENTRY_SETTING, TCX_STEPS_SETTING, 0);
    if (!term)
        remove_entries(&edited, TCX_ENTRY_SETTING, TCX_PLACES_SETTING, 0);

    const TcxEntry *data = old_name ? tcx_source_find(*source, TCX_ENTRY_DATA, old_name) : NULL;

    if (data && !tcx_source_has_factor(edited, old_name)) {
        if (new_name && tcx_source_has_factor(*source, new_name))
            return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                            "%s is another tensor, and %s would lose its data file", new_name,
                            old_name);
        remove_entries(&edited, TCX_ENTRY_DATA, old_name, 0);
        if (new_name && !tcx_edit_entry(&edited, TCX_ENTRY_DATA, new_name, data->value, error))
            return FALSE;
    }
    return adopt(source, &edited);
}

gboolean tcx_edit_move(TcxSource **source, const char *folder, GError **error)
{
    if (g_strcmp0(folder, (*source)->folder) == 0)
        return TRUE;

    g_autoptr(GString) text = g_string_new(NULL);
    gsize copied = 0;

    for (guint i = 0; i < (*source)->entries->len; i++) {
        const TcxEntry *entry = &g_array_index((*source)->entries, TcxEntry, i);

        if (entry->kind != TCX_ENTRY_DATA)
            continue;

        g_autofree char *path = tcx_source_data_path(*source, entry);
        g_autofree char *moved = path_from(folder, path);
        g_autofree char *written = quote(moved);

        if (!check_value(moved, error))
            return FALSE;
        g_string_append_len(text, (*source)->text + copied,
                            (gssize)(entry->value_span.start - copied));
        g_string_append(text, written);
        copied = entry->value_span.end;
    }
    if (copied > 0 && !splice(source, (TcxSpan){0, copied}, text->str, error))
        return FALSE;
    g_free((*source)->folder);
    (*source)->folder = g_strdup(folder);
    return TRUE;
}
