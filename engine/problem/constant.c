#include "engine/problem/constant.h"

#include <errno.h>
#include <float.h>
#include <math.h>

#define DIGITS "0123456789"

static gsize count_digits(const char *text)
{
    return g_ascii_isdigit(*text) ? strspn(text, DIGITS "_") : 0;
}

gsize tcx_constant_read(const char *text, TcxConstant *constant)
{
    const gsize whole_length = count_digits(text);
    gsize length = whole_length;

    if (text[length] == '.' && (length > 0 || g_ascii_isdigit(text[1])))
        length += 1 + count_digits(text + length + 1);
    if (length == 0)
        return 0;
    if (g_ascii_tolower(text[length]) == 'e') {
        const gsize sign = text[length + 1] == '+' || text[length + 1] == '-';
        const gsize digits = count_digits(text + length + 1 + sign);

        length += digits > 0 ? 1 + sign + digits : 0;
    }

    /* In an equation, "2j(i)" is twice a tensor. */
    const gboolean imaginary = g_ascii_tolower(text[length]) == 'j' &&
                               !g_ascii_isalnum(text[length + 1]) &&
                               !(text[length + 1] && strchr("([_'", text[length + 1]));
    g_autoptr(GString) digits = g_string_new_len(text, (gssize)length);
    guint64 integer = 0;

    g_string_replace(digits, "_", "", 0);

    long double value = g_ascii_strtod(digits->str, NULL);

    if (errno == ERANGE && (value == 0 || isinf(value)))
        return 0;
    constant->whole = length == whole_length && !imaginary;
    if (constant->whole &&
        g_ascii_string_to_unsigned(digits->str, 10, 0, G_MAXUINT64, &integer, NULL))
        value = (long double)integer;
    constant->value = imaginary ? tcx_long_number(0, value) : value;
    return length + imaginary;
}

gboolean tcx_constant_is_in_range(const TcxConstant *constant)
{
    const long double size = cabsl(constant->value);

    return size == 0 || (size >= DBL_TRUE_MIN && size <= DBL_MAX);
}

/* With the fewest digits that read back the same. */
static void append_real(GString *text, long double value, gboolean whole)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";

    if (whole) {
        g_string_append_printf(text, "%.0Lf", value);
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(digits, sizeof digits, formats[i], (double)value);
        if (g_ascii_strtod(digits, NULL) == (double)value)
            break;
    }
    g_string_append(text, digits);
}

char *tcx_constant_format(const TcxConstant *constant)
{
    const long double real = creall(constant->value);
    const long double imaginary = cimagl(constant->value);
    const gboolean both = real != 0 && imaginary != 0;
    GString *text = g_string_new(both ? "(" : "");

    if (both || imaginary == 0)
        append_real(text, real, constant->whole);
    if (imaginary != 0) {
        append_real(g_string_append(text, both && imaginary > 0 ? "+" : ""), imaginary, FALSE);
        g_string_append(text, both ? "j)" : "j");
    } else if (!constant->whole && !strpbrk(text->str, ".e")) {
        g_string_append(text, ".0");
    }
    return g_string_free(text, FALSE);
}

char *tcx_constant_format_coefficient(const TcxConstant *constant)
{
    g_autofree char *number = tcx_constant_format(constant);

    if (constant->whole && cabsl(constant->value) == 1)
        return g_strdup(constant->value == 1 ? "" : "-");
    return g_strconcat(number, " ", NULL);
}
