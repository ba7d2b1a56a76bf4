#include "engine/base/count.h"

#include <math.h>

#define BASE_BITS 512

double tcx_count_to_double(TcxCount count)
{
    return ldexp(count.value, BASE_BITS * MIN(count.scale, 2));
}

double tcx_count_log2(TcxCount count)
{
    return log2(count.value) + (double)BASE_BITS * count.scale;
}

double tcx_count_ratio(TcxCount a, TcxCount b)
{
    if (tcx_count_compare(a, b) == 0)
        return 1;
    return ldexp(a.value / b.value, BASE_BITS * CLAMP(a.scale - b.scale, -4, 4));
}

char *tcx_count_format(TcxCount count)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (tcx_count_compare(count, tcx_count(1e15)) < 0) {
        GString *text = g_string_new(g_ascii_formatd(digits, sizeof digits, "%.0f", count.value));

        for (gssize comma = (gssize)text->len - 3; comma > 0; comma -= 3)
            g_string_insert_c(text, comma, ',');
        return g_string_free(text, FALSE);
    }

    /* The nudge sends what would round to 10.00 on to the next power. */
    double decimal = tcx_count_log2(count) * G_LOG_2_BASE_10;
    double exponent = floor(decimal - log10(0.9995));

    g_ascii_formatd(digits, sizeof digits, "%.2f", pow(10, decimal - exponent));
    return g_strdup_printf("%se+%.0f", digits, exponent);
}

char *tcx_count_format_bytes(TcxCount bytes)
{
    if (tcx_count_compare(bytes, tcx_count(0x1p63)) < 0)
        return g_format_size((guint64)bytes.value);

    g_autofree char *number = tcx_count_format(bytes);
    return g_strconcat(number, " bytes", NULL);
}

char *tcx_count_format_enough_bytes(TcxCount bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = tcx_count_to_double(bytes);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    gsize unit = 0;

    if (value >= 0x1p63)
        return tcx_count_format_bytes(bytes);
    for (; value >= 1000; unit++)
        value /= 1000;

    const double scale = value < 10 ? 1000 : value < 100 ? 100 : 10;

    return g_strdup_printf(
        "%s\u00a0%s",
        g_ascii_formatd(digits, sizeof digits, "%.4g", ceil(value * scale * (1 - 1e-14)) / scale),
        units[unit]);
}

TcxCount tcx_count_below(TcxCount count)
{
    return count.scale == 0 && count.value < 0x1p53 ? tcx_count(MAX(count.value - 1, 0))
                                                    : tcx_count_divide(count, 1 + 1e-12);
}
