/* The engine's errors as statuses, with a message for each thread. */
#include "config.h"
#include "lib/handles.h"

static GPrivate last_message = G_PRIVATE_INIT(g_free);

const char *tcx_version(void)
{
    return TCX_VERSION;
}

const char *tcx_last_error(void)
{
    const char *message = g_private_get(&last_message);

    return message ? message : "";
}

tcx_status tcx_status_take(GError *error)
{
    static const tcx_status statuses[] = {
        [TCX_ERROR_FAILED] = TCX_FAILED,         [TCX_ERROR_BAD_INPUT] = TCX_BAD_INPUT,
        [TCX_ERROR_CANNOT_RUN] = TCX_CANNOT_RUN, [TCX_ERROR_TOO_LARGE] = TCX_CANNOT_RUN,
        [TCX_ERROR_STOPPED] = TCX_FAILED,        [TCX_ERROR_RETRY] = TCX_FAILED,
    };
    g_autoptr(GError) taken = error;

    if (!taken)
        return TCX_OK;
    g_private_replace(&last_message, g_strdup(taken->message));
    return taken->domain == TCX_ERROR ? statuses[taken->code] : TCX_FAILED;
}

tcx_status tcx_status_refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_private_replace(&last_message, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return TCX_BAD_INPUT;
}
