#include "engine/problem/scanner.h"

static const char *here(const TcxScanner *scanner)
{
    return scanner->source->text + scanner->at;
}

gunichar tcx_scanner_peek(const TcxScanner *scanner)
{
    return scanner->at < scanner->end ? g_utf8_get_char(here(scanner)) : 0;
}

void tcx_scanner_advance(TcxScanner *scanner)
{
    scanner->at = g_utf8_next_char(here(scanner)) - scanner->source->text;
}

gunichar tcx_scanner_next(TcxScanner *scanner)
{
    while (g_unichar_isspace(tcx_scanner_peek(scanner)))
        tcx_scanner_advance(scanner);
    return tcx_scanner_peek(scanner);
}

gboolean tcx_scanner_accept(TcxScanner *scanner, const char *token)
{
    gsize length = strlen(token);

    tcx_scanner_next(scanner);
    if (scanner->at + length > scanner->end || strncmp(here(scanner), token, length) != 0)
        return FALSE;
    scanner->at += length;
    return TRUE;
}

static char *taken_since(const TcxScanner *scanner, gsize start, TcxSpan *span)
{
    *span = (TcxSpan){start, scanner->at};
    return g_strndup(scanner->source->text + start, scanner->at - start);
}

char *tcx_scanner_name(TcxScanner *scanner, TcxSpan *span)
{
    gunichar c = tcx_scanner_next(scanner);
    gsize start = scanner->at;

    if (!g_unichar_isalpha(c))
        return NULL;
    while (g_unichar_isalnum(c) || g_unichar_ismark(c) || c == '_' || c == '\'') {
        tcx_scanner_advance(scanner);
        c = tcx_scanner_peek(scanner);
    }
    return taken_since(scanner, start, span);
}

char *tcx_scanner_label(TcxScanner *scanner, TcxSpan *span)
{
    char *name = tcx_scanner_name(scanner, span);
    const gunichar first = tcx_scanner_peek(scanner);
    const gsize start = scanner->at;

    if (name)
        return name;
    tcx_scanner_advance(scanner);
    while ((first == '.' || g_unichar_isdigit(first)) && g_ascii_isdigit(*here(scanner)) &&
           scanner->at < scanner->end)
        tcx_scanner_advance(scanner);
    return taken_since(scanner, start, span);
}

char *tcx_scanner_character(TcxScanner *scanner, TcxSpan *span)
{
    gsize start = scanner->at;

    tcx_scanner_advance(scanner);
    return taken_since(scanner, start, span);
}

gboolean tcx_scanner_expected(TcxScanner *scanner, const char *what, GError **error)
{
    const char *text = scanner->source->text;
    gunichar c = tcx_scanner_next(scanner);
    TcxSpan span;

    if (c == 0) {
        const char *last = g_utf8_find_prev_char(text, here(scanner));

        span = (TcxSpan){last ? last - text : 0, scanner->at};
        return tcx_source_fail(scanner->source, span, error, "expected %s, but the line ends",
                               what);
    }

    g_autofree char *found = tcx_scanner_character(scanner, &span);

    if (!g_unichar_isgraph(c))
        return tcx_source_fail(scanner->source, span, error,
                               "expected %s, but found the invisible character U+%04X", what, c);
    return tcx_source_fail(scanner->source, span, error, "expected %s, but found \"%s\"", what,
                           found);
}
