#include "ui/text/code/identifiers.h"

#define RESERVED                                                                                   \
    "False None True and as assert async await break class continue def del elif else except "     \
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "  \
    "with yield np torch itertools range chunks contract tensors math einsum_in_blocks"

TcxIdentifiers *tcx_identifiers_new(void)
{
    GHashTable *taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char **words = g_strsplit(RESERVED, " ", -1);

    for (guint i = 0; words[i]; i++)
        g_hash_table_add(taken, words[i]);
    return taken;
}

/* Python takes most other letters too, but reads some that differ as one. */
static gboolean is_letter(gunichar c)
{
    return g_unichar_isalpha(c) && (c < 0x80 || (c >= u'Α' && c <= u'ω'));
}

const char *tcx_identifiers_add(TcxIdentifiers *taken, const char *wanted, const char *kind)
{
    GString *name = g_string_new(is_letter(g_utf8_get_char(wanted)) ? "" : kind);

    for (const char *at = wanted; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);

        if (is_letter(c) || g_ascii_isdigit(*at) || c == '_')
            g_string_append_unichar(name, c);
        else if (c == '\'')
            g_string_append(name, "_p");
        else if (c != '.')
            g_string_append_printf(name, "_%x", c);
    }

    const gsize length = name->len;

    for (guint copy = 2; g_hash_table_contains(taken, name->str); copy++)
        g_string_append_printf(g_string_truncate(name, length), "_%u", copy);

    char *made = g_string_free(name, FALSE);

    g_hash_table_add(taken, made);
    return made;
}
