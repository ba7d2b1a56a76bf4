#include "engine/base/error.h"

typedef struct {
    TcxSpan span;
} TcxErrorPrivate;

static void tcx_error_private_init(TcxErrorPrivate *priv)
{
    priv->span = (TcxSpan){0, 0};
}

static void tcx_error_private_copy(const TcxErrorPrivate *from, TcxErrorPrivate *to)
{
    *to = *from;
}

static void tcx_error_private_clear(TcxErrorPrivate *priv)
{
}

G_DEFINE_EXTENDED_ERROR(TcxError, tcx_error)

gboolean tcx_fail(GError **error, TcxErrorCode code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TCX_ERROR, code, format, arguments));
    va_end(arguments);
    return FALSE;
}

TcxSpan tcx_error_get_span(const GError *error)
{
    return error->domain == TCX_ERROR ? tcx_error_get_private(error)->span : (TcxSpan){0, 0};
}

void tcx_error_set_span(GError *error, TcxSpan span)
{
    tcx_error_get_private(error)->span = span;
}
