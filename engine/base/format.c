#include "engine/base/format.h"

#include <math.h>

char *tcx_format_power(double bits, int decimals)
{
    /* The nudge sends what would round to 10 on to the next power. */
    const double digits = bits * G_LOG_2_BASE_10;
    const double exponent = floor(digits - log10(1 - 0.05 * pow(10, -decimals)));
    const char format[] = {'%', '.', (char)('0' + decimals), 'f', 0};
    char mantissa[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(mantissa, sizeof mantissa, format, pow(10, digits - exponent));
    return g_strdup_printf("%se%+.0f", mantissa, exponent);
}

char *tcx_format_count(TcxCount count)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (tcx_count_compare(count, tcx_count(1e15)) < 0) {
        GString *text = g_string_new(g_ascii_formatd(digits, sizeof digits, "%.0f", count.value));

        for (gssize comma = (gssize)text->len - 3; comma > 0; comma -= 3)
            g_string_insert_c(text, comma, ',');
        return g_string_free(text, FALSE);
    }
    return tcx_format_power(tcx_count_log2(count), 2);
}

char *tcx_format_bytes(TcxCount bytes)
{
    if (tcx_count_compare(bytes, tcx_count(0x1p63)) < 0)
        return g_format_size((guint64)bytes.value);

    g_autofree char *number = tcx_format_count(bytes);
    return g_strconcat(number, " bytes", NULL);
}

char *tcx_format_enough_bytes(TcxCount bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = tcx_count_to_double(bytes);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    gsize unit = 0;

    if (value >= 0x1p63)
        return tcx_format_bytes(bytes);
    for (; value >= 1000; unit++)
        value /= 1000;

    const double scale = value < 10 ? 1000 : value < 100 ? 100 : 10;

    return g_strdup_printf(
        "%s\u00a0%s",
        g_ascii_formatd(digits, sizeof digits, "%.4g", ceil(value * scale * (1 - 1e-14)) / scale),
        units[unit]);
}

char *tcx_format_whole(double value)
{
    return tcx_format_count(tcx_count(value));
}

char *tcx_format_size(double value)
{
    return tcx_format_bytes(tcx_count(value));
}

char *tcx_format_number(double value)
{
    if (value < 0.1)
        return g_strdup_printf("%.2g", value);
    return value < 999.5 || value >= 1e9 ? g_strdup_printf("%.3g", value)
                                         : tcx_format_count(tcx_count(round(value)));
}

char *tcx_format_factor(double value)
{
    g_autofree char *number = tcx_format_number(value);

    return g_strconcat(number, "×", NULL);
}

char *tcx_format_ratio(double ratio)
{
    if (!isfinite(ratio))
        return g_strdup("countless");
    return ratio < 100 ? g_strdup_printf("%.3g", ratio) : tcx_format_count(tcx_count(ratio));
}

char *tcx_format_percent(double share)
{
    return g_strdup_printf("%.0f%%", 100 * share);
}

char *tcx_format_brief(double value)
{
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    gsize unit = 0;

    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    return g_strdup_printf("%.3g%s", value, units[unit]);
}

char *tcx_format_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    gsize unit = 0;

    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    return g_strdup_printf(seconds < 999.5 ? "%.3g %s" : "%.0f %s", seconds, units[unit]);
}

char *tcx_format_long_time(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        {"years", 31557600}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
    gsize unit = 0;

    while (unit + 1 < G_N_ELEMENTS(units) && seconds < 2 * units[unit].seconds)
        unit++;
    return g_strdup_printf("%.4g %s", round(seconds / units[unit].seconds), units[unit].name);
}
