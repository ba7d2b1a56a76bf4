#include "engine/problem/equation.h"

static gboolean parse_labels(TcxScanner *scanner, TcxTerm *term, const char *close, GError **error)
{
    if (tcx_scanner_accept(scanner, close))
        return TRUE;

    do {
        TcxSpan span;
        g_autofree char *name = tcx_scanner_name(scanner, &span);

        if (!name)
            return tcx_scanner_expected(scanner, "an index name, which starts with a letter",
                                        error);
        if (!tcx_source_add_label(scanner->source, term, name, span, error))
            return FALSE;
    } while (tcx_scanner_accept(scanner, ","));

    g_autofree char *what = g_strdup_printf("\",\" or \"%s\"", close);
    return tcx_scanner_accept(scanner, close) || tcx_scanner_expected(scanner, what, error);
}

static gboolean refuse_reserved(TcxScanner *scanner, TcxSpan span, const char *what, GError **error)
{
    return tcx_source_fail(scanner->source, span, error,
                           "%s is reserved: an equation is one product of tensors, and indices "
                           "that the output lacks are summed",
                           what);
}

static gboolean parse_term(TcxScanner *scanner, gboolean may_be_bare, TcxTerm **result,
                           GError **error)
{
    gunichar first = tcx_scanner_next(scanner);
    TcxSpan span = {scanner->at, scanner->at + 1};

    if (first == '+' || first == '-')
        return refuse_reserved(scanner, span, first == '+' ? "\"+\"" : "\"-\"", error);
    if (first >= '0' && first <= '9')
        return refuse_reserved(scanner, span, "a number in an equation", error);

    g_autofree char *name = tcx_scanner_name(scanner, &span);

    if (!name)
        return tcx_scanner_expected(scanner, "a tensor, such as A(i,j)", error);
    if (!tcx_source_check_name(scanner->source, name, span, error))
        return FALSE;
    if (g_str_equal(name, "sum") || g_str_equal(name, "conj"))
        return refuse_reserved(scanner, span, name[0] == 's' ? "\"sum\"" : "\"conj\"", error);

    g_autoptr(TcxTerm) term = tcx_term_new(name);
    const char *close = tcx_scanner_accept(scanner, "(")   ? ")"
                        : tcx_scanner_accept(scanner, "[") ? "]"
                                                           : NULL;

    if (!close && !may_be_bare)
        return tcx_source_fail(scanner->source, span, error,
                               "%s needs its indices in brackets; a scalar is written %s()", name,
                               name);
    if (close && !parse_labels(scanner, term, close, error))
        return FALSE;
    term->span = (TcxSpan){span.start, close ? scanner->at : span.end};
    *result = g_steal_pointer(&term);
    return TRUE;
}

static gboolean accept_times(TcxScanner *scanner)
{
    return tcx_scanner_accept(scanner, "*") || tcx_scanner_accept(scanner, "×") ||
           tcx_scanner_accept(scanner, "·") || tcx_scanner_accept(scanner, "⋅") ||
           tcx_scanner_accept(scanner, "∙");
}

gboolean tcx_equation_parse(TcxScanner *scanner, GError **error)
{
    TcxSource *source = scanner->source;

    if (!parse_term(scanner, TRUE, &source->output, error))
        return FALSE;
    if (!tcx_scanner_accept(scanner, "="))
        return tcx_scanner_expected(scanner, "\"=\" after the output, as in X(i) = A(i,j) v(j)",
                                    error);
    do {
        TcxTerm *factor = NULL;

        if (!parse_term(scanner, FALSE, &factor, error) || !factor ||
            !tcx_source_add_factor(source, factor, factor->span, error))
            return FALSE;
    } while (accept_times(scanner) || tcx_scanner_next(scanner) != 0);
    return TRUE;
}

TcxTerm *tcx_equation_parse_term(const char *text, GError **error)
{
    g_autoptr(TcxSource) source = tcx_source_new(text);
    TcxScanner scanner = {source, 0, strlen(text)};
    g_autoptr(TcxTerm) term = NULL;

    if (!parse_term(&scanner, FALSE, &term, error))
        return NULL;
    if (tcx_scanner_next(&scanner) != 0) {
        tcx_scanner_expected(&scanner, "only one tensor", error);
        return NULL;
    }
    return g_steal_pointer(&term);
}

char *tcx_equation_format(const TcxTerm *output, const GPtrArray *factors)
{
    g_autofree char *left = tcx_term_format(output);
    GString *text = g_string_new(left);

    g_string_append(text, " =");
    for (guint i = 0; i < factors->len; i++) {
        g_autofree char *factor = tcx_term_format(factors->pdata[i]);

        g_string_append_printf(text, " %s", factor);
    }
    return g_string_free(text, FALSE);
}
