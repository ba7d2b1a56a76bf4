#include "engine/problem/call.h"

#include "engine/problem/einsum.h"
#include "engine/problem/limits.h"
#include "engine/problem/python.h"

/* A name that is made from an expression keeps this many characters of it. */
#define MOST_NAME_LENGTH 24

static gboolean is_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static gboolean spells(const char *text, TcxSpan span, const char *word)
{
    return span.end - span.start == strlen(word) &&
           strncmp(text + span.start, word, strlen(word)) == 0;
}

/* A tensor may be named "contract" too, but has no module before it and no string or list among its
 * indices. */
static gboolean opens_call(const TcxScanner *scanner, gsize bracket)
{
    static const char *const functions[] = {"einsum", "einsum_path", "contract", "contract_path",
                                            "contract_expression"};
    const char *text = scanner->source->text;
    TcxSpan name = {bracket, bracket};
    gboolean known = FALSE;

    while (name.start > scanner->at && is_word(text[name.start - 1]))
        name.start--;
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        known |= spells(text, name, functions[i]);
    if (!known)
        return FALSE;

    const char *mark = text + bracket + 1 + strcspn(text + bracket + 1, "\"'[()");

    if (*mark == '\'' &&
        strspn(text + bracket + 1, " \t\r\n") + bracket + 1 != (gsize)(mark - text))
        mark += strcspn(mark, "[()");
    return (name.start > 0 && text[name.start - 1] == '.') || (*mark && !strchr("()", *mark));
}

/* The bracket that opens the line's first call, or 0. */
static gsize find_bracket(const TcxScanner *scanner)
{
    const char *text = scanner->source->text;

    for (gsize at = scanner->at; at < scanner->end && !strchr("#\"\r\n", text[at]); at++) {
        if (text[at] == '(' && opens_call(scanner, at))
            return at;
    }
    return 0;
}

gboolean tcx_call_is_next(const TcxScanner *scanner)
{
    return find_bracket(scanner) > 0;
}

/* "self.w[0]" gives "self_w_0". Empty if there is no letter. */
static char *name_after(const TcxSource *source, TcxSpan span)
{
    GString *name = g_string_new(NULL);
    gboolean gap = FALSE;

    for (const char *at = source->text + span.start;
         at < source->text + span.end && g_utf8_strlen(name->str, -1) < MOST_NAME_LENGTH;
         at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        const gboolean kept =
            name->len > 0 ? g_unichar_isalnum(c) || c == '_' : g_unichar_isalpha(c);

        if (kept)
            g_string_append_unichar(g_string_append(name, gap ? "_" : ""), c);
        gap = !kept && name->len > 0;
    }
    return g_string_free(name, FALSE);
}

static gboolean is_variable(const TcxSource *source, TcxSpan span)
{
    TcxScanner scanner = {(TcxSource *)source, span.start, span.end};
    g_autofree char *name = tcx_scanner_name(&scanner, &(TcxSpan){0, 0});

    return name && scanner.at == span.end && strlen(name) <= TCX_MAX_NAME_BYTES;
}

/* A data file for "B.T" is easily taken to be B's. */
static void remark_on_operand(TcxSource *source, const char *name, TcxSpan span)
{
    g_autofree char *text = g_strndup(source->text + span.start, span.end - span.start);
    static const char *const transposes[] = {".T", ".H", ".mT", ".mH", NULL};
    const char *dot = strrchr(text, '.');

    if (!source->remark && (strpbrk(text, "(*/+@") || (dot && g_strv_contains(transposes, dot))))
        source->remark = g_strdup_printf(
            "Operands are not evaluated, so the data of %s must already be %s.", name, text);
}

/* One variable twice is one tensor. Two other expressions may differ even if they read the same. */
static void name_factors(TcxSource *source, const TcxSpan *operands, guint stride)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

    for (int variables = TRUE; variables >= FALSE; variables--) {
        for (guint i = 0; i < source->factors->len; i++) {
            const TcxSpan span = operands[(gsize)i * stride];
            TcxTerm *factor = source->factors->pdata[i];

            if (is_variable(source, span) != variables)
                continue;

            g_autofree char *made =
                variables ? g_strndup(source->text + span.start, span.end - span.start)
                          : name_after(source, span);
            GString *name = g_string_new(*made ? made : factor->name);

            while (!variables && g_hash_table_contains(taken, name->str))
                g_string_append_printf(name, "_%u", i);
            g_free(factor->name);
            factor->name = g_string_free(name, FALSE);
            g_hash_table_add(taken, factor->name);
            if (!variables && *made)
                remark_on_operand(source, factor->name, span);
        }
    }
}

static gboolean parse_subscripts(TcxSource *source, TcxSpan string, GError **error)
{
    g_autofree char *bare = tcx_python_bare_string(source, string, error);
    char *written = source->text;

    if (!bare)
        return FALSE;
    source->text = bare;

    const gboolean parsed =
        tcx_einsum_parse(&(TcxScanner){source, string.start, string.end}, error);

    source->text = written;
    return parsed;
}

static gboolean parse_with_string(TcxSource *source, const GArray *arguments, GError **error)
{
    const TcxSpan string = g_array_index(arguments, TcxSpan, 0);
    if (!parse_subscripts(source, string, error))
        return FALSE;

    const TcxSpan *operands = &g_array_index(arguments, TcxSpan, 1);
    guint n_operands = arguments->len - 1;
    g_autoptr(GArray) listed = NULL;

    /* torch takes the operands as a list too. */
    if (n_operands == 1 && source->factors->len > 1 && tcx_python_is_list(source, *operands)) {
        listed = tcx_python_split(source, &(gsize){operands->start}, FALSE, error);
        if (!listed)
            return FALSE;
        operands = (gconstpointer)listed->data;
        n_operands = listed->len;
    }

    gboolean unpacked = n_operands == 0 || (n_operands == 1 && source->factors->len > 1 &&
                                            !listed && is_variable(source, *operands));

    for (guint i = 0; i < n_operands; i++)
        unpacked |= source->text[operands[i].start] == '*';
    if (!unpacked && n_operands != source->factors->len)
        return tcx_source_fail(
            source, string, error, "these subscripts are for %u operand%s, but the call has %u",
            source->factors->len, source->factors->len == 1 ? "" : "s", n_operands);
    if (!unpacked)
        name_factors(source, operands, 1);
    return TRUE;
}

/* "[0, 1, ...]" */
static gboolean parse_sublist(TcxSource *source, TcxSpan list, TcxTerm *term, GError **error)
{
    if (!tcx_python_is_list(source, list))
        return tcx_source_fail(source, list, error,
                               "expected a list of labels such as [0, 1]; or put the subscripts "
                               "first, in straight quotes");

    g_autoptr(GArray) items = tcx_python_split(source, &(gsize){list.start}, FALSE, error);

    term->span = list;
    for (guint i = 0; items && i < items->len; i++) {
        const TcxSpan span = g_array_index(items, TcxSpan, i);
        g_autofree char *label = g_strndup(source->text + span.start, span.end - span.start);
        const gboolean ellipsis =
            g_str_equal(label, "Ellipsis") || g_str_equal(label, TCX_ELLIPSIS);

        if (!ellipsis && strspn(label, "0123456789") != strlen(label))
            return tcx_source_fail(source, span, error,
                                   "a label in a list is a whole number or the ellipsis");
        if (!tcx_source_add_label(source, term, ellipsis ? TCX_ELLIPSIS : label, span, error))
            return FALSE;
    }
    return items != NULL;
}

/* Each operand is followed by its labels, and the output's may come last. */
static gboolean parse_with_sublists(TcxSource *source, const GArray *arguments, GError **error)
{
    const TcxSpan *spans = (gconstpointer)arguments->data;

    if (arguments->len < 2)
        return tcx_source_fail(source, source->equation, error,
                               "a call needs its subscripts, as in np.einsum(\"ij,j->i\", A, v)");

    tcx_einsum_begin(source);
    for (guint i = 0; i + 1 < arguments->len; i += 2) {
        TcxTerm *factor = tcx_einsum_add_operand(source, spans[i], error);

        if (!factor || !parse_sublist(source, spans[i + 1], factor, error))
            return FALSE;
    }
    name_factors(source, spans, 2);
    if (arguments->len % 2 == 1)
        return parse_sublist(source, spans[arguments->len - 1], source->output, error);
    return tcx_einsum_imply_output(source, error);
}

/* Removes the keyword arguments. Only dtype bears on the result, and @dtype overrides it. */
static void take_keywords(TcxSource *source, GArray *arguments)
{
    static const char *const types[] = {[TCX_F32] = "float32",
                                        [TCX_F64] = "float64",
                                        [TCX_C64] = "complex64",
                                        [TCX_C128] = "complex128"};

    while (arguments->len > 0) {
        const TcxSpan span = g_array_index(arguments, TcxSpan, arguments->len - 1);
        g_autofree char *text = g_strndup(source->text + span.start, span.end - span.start);
        TcxScanner scanner = {source, span.start, span.end};
        g_autofree char *keyword = tcx_scanner_name(&scanner, &(TcxSpan){0, 0});

        if (!g_str_has_prefix(text, "**") && !(keyword && tcx_scanner_accept(&scanner, "=")))
            return;
        for (gsize type = 0; g_strcmp0(keyword, "dtype") == 0 && type < G_N_ELEMENTS(types);
             type++) {
            if (strstr(text, types[type]) && source->settings.dtype == TCX_UNSET)
                source->settings.dtype = (int)type;
        }
        g_array_set_size(arguments, arguments->len - 1);
    }
}

/* After what it is assigned to, if anything. */
static void name_output(TcxSource *source, gsize bracket)
{
    const char *start = source->text + source->equation.start;
    const char *equals = memchr(start, '=', source->text + bracket - start);
    g_autofree char *name =
        equals ? name_after(source, (TcxSpan){source->equation.start, equals - source->text})
               : NULL;

    if (name && *name) {
        g_free(source->output->name);
        source->output->name = g_steal_pointer(&name);
    }
}

/* What stands before the function's name, unless it is only an assignment or a return. */
static char *text_before(const TcxSource *source, gsize bracket)
{
    g_autoptr(GRegex) plain = g_regex_new("^\\s*(return\\b|[^=(]*[\\w\\]]\\s*=)", 0, 0, NULL);
    gsize end = bracket;

    while (end > source->equation.start &&
           (is_word(source->text[end - 1]) || source->text[end - 1] == '.'))
        end--;

    g_autofree char *text =
        g_strndup(source->text + source->equation.start, end - source->equation.start);
    char *rest = g_regex_replace_literal(plain, text, -1, 0, "", 0, NULL);

    return g_strstrip(rest ? rest : g_steal_pointer(&text));
}

/* Takes in the rest of the statement, and says what of it does not count. */
static gboolean skip_surroundings(TcxScanner *scanner, gsize bracket, GError **error)
{
    TcxSource *source = scanner->source;
    const gsize length = strcspn(source->text + scanner->at, ";#\r\n");
    g_autofree char *before = text_before(source, bracket);
    g_autofree char *after = g_strchomp(g_strndup(source->text + scanner->at, length));
    g_autofree char *earlier = NULL;

    scanner->end = scanner->at + length;
    if (find_bracket(scanner) > 0)
        return tcx_source_fail(
            source, (TcxSpan){scanner->at, scanner->end}, error,
            "this is a second call, and a problem is one; paste them one at a time");
    source->equation.end = scanner->at += strlen(after);
    if (*before || *after) {
        earlier = source->remark;
        source->remark = g_strdup_printf("The rest of “%s%seinsum(…)%s” is left out.%s%s", before,
                                         *before && !g_str_has_suffix(before, "(") ? " " : "",
                                         after, earlier ? " " : "", earlier ? earlier : "");
    }
    return TRUE;
}

static gboolean finish_line(TcxScanner *scanner, GError **error)
{
    scanner->end = scanner->at + strcspn(scanner->source->text + scanner->at, "\r\n");
    if (tcx_scanner_accept(scanner, ";"))
        scanner->source->equation.end = scanner->at;
    if (tcx_scanner_next(scanner) == '#') {
        TcxSpan comment = {scanner->at, scanner->end};

        g_array_append_val(scanner->source->comments, comment);
        scanner->at = scanner->end;
    }
    return tcx_scanner_next(scanner) == 0 ||
           tcx_scanner_expected(scanner, "nothing after the call", error);
}

gboolean tcx_call_parse(TcxScanner *scanner, GError **error)
{
    TcxSource *source = scanner->source;
    const gsize bracket = find_bracket(scanner);
    gsize end = bracket;
    g_autoptr(GArray) arguments = tcx_python_split(source, &end, TRUE, error);

    if (!arguments)
        return FALSE;
    source->equation = (TcxSpan){scanner->at, end};
    scanner->at = end;
    take_keywords(source, arguments);

    const gboolean has_string =
        arguments->len > 0 && tcx_python_is_string(source, g_array_index(arguments, TcxSpan, 0));

    if (!(has_string ? parse_with_string : parse_with_sublists)(source, arguments, error))
        return FALSE;
    name_output(source, bracket);
    return skip_surroundings(scanner, bracket, error) && finish_line(scanner, error);
}
