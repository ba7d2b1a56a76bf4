#include "engine/problem/einsum.h"

#define LETTERS 26

char *tcx_einsum_operand_name(guint position)
{
    const int letter = 'A' + (int)(position % LETTERS);

    return position < LETTERS ? g_strdup_printf("%c", letter)
                              : g_strdup_printf("%c%u", letter, position / LETTERS);
}

/* Stops before a comma, an arrow or the end. */
static gboolean parse_labels(TcxScanner *scanner, TcxTerm *term, GError **error)
{
    tcx_scanner_next(scanner);
    term->span = (TcxSpan){scanner->at, scanner->at};

    for (gunichar c; (c = tcx_scanner_next(scanner)) != 0 && c != ',' && c != '-';) {
        TcxSpan span = {scanner->at, scanner->at + strlen(TCX_ELLIPSIS)};

        if (tcx_scanner_accept(scanner, TCX_ELLIPSIS)) {
            if (tcx_term_holds(term, TCX_ELLIPSIS))
                return tcx_source_fail(scanner->source, span, error,
                                       "a tensor can have only one ellipsis");
            tcx_term_add_label(term, TCX_ELLIPSIS, span);
        } else if (c == '.' || c == '>') {
            return tcx_scanner_expected(scanner, "a label, \"...\", \",\" or \"->\"", error);
        } else {
            g_autofree char *name = tcx_scanner_character(scanner, &span);

            tcx_term_add_label(term, name, span);
        }
        term->span.end = span.end;
    }
    return TRUE;
}

/* The order of UTF-8 bytes is the order of code points. */
static int compare_labels(gconstpointer a, gconstpointer b)
{
    return strcmp(((const TcxLabel *)a)->name, ((const TcxLabel *)b)->name);
}

/* As in numpy: the ellipsis, then the labels that occur once, sorted. */
static void imply_output(TcxSource *source)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(TcxLabel));

    for (guint i = 0; i < source->factors->len; i++) {
        const TcxTerm *factor = source->factors->pdata[i];

        g_array_append_vals(all, factor->labels->data, factor->labels->len);
    }
    g_array_sort(all, compare_labels);

    if (tcx_source_has_index(source, TCX_ELLIPSIS))
        tcx_term_add_label(source->output, TCX_ELLIPSIS, (TcxSpan){0, 0});
    for (guint i = 0; i < all->len; i++) {
        const TcxLabel *label = &g_array_index(all, TcxLabel, i);

        if ((i == 0 || compare_labels(label - 1, label) != 0) &&
            (i + 1 == all->len || compare_labels(label, label + 1) != 0) &&
            !g_str_equal(label->name, TCX_ELLIPSIS))
            tcx_term_add_label(source->output, label->name, label->span);
    }
}

gboolean tcx_einsum_parse(TcxScanner *scanner, GError **error)
{
    TcxSource *source = scanner->source;

    source->is_einsum = TRUE;
    source->output = tcx_term_new("out");
    do {
        g_autofree char *name = tcx_einsum_operand_name(source->factors->len);
        TcxTerm *operand = tcx_term_new(name);

        g_ptr_array_add(source->factors, operand);
        if (!parse_labels(scanner, operand, error))
            return FALSE;
    } while (tcx_scanner_accept(scanner, ","));

    if (tcx_scanner_next(scanner) == 0) {
        imply_output(source);
        return TRUE;
    }
    if (!tcx_scanner_accept(scanner, "->"))
        return tcx_scanner_expected(scanner, "\"->\"", error);
    return parse_labels(scanner, source->output, error) &&
           (tcx_scanner_next(scanner) == 0 ||
            tcx_scanner_expected(scanner, "only one output after \"->\"", error));
}
