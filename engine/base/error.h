/* The engine's errors. A message names the cause, the place and the way out. */
#pragma once

#include <glib.h>

#define TCX_ERROR (tcx_error_quark())

typedef enum {
    TCX_ERROR_FAILED,     /* a run or a save went wrong */
    TCX_ERROR_BAD_INPUT,  /* the problem, a data file or an option is at fault */
    TCX_ERROR_CANNOT_RUN, /* it does not fit in memory, or the back end is unavailable */
    TCX_ERROR_TOO_LARGE,  /* the search gave up */
    TCX_ERROR_STOPPED,    /* the user asked */
    TCX_ERROR_RETRY,      /* the run's values need another executable: see tcx_fit_retry() */
} TcxErrorCode;

/* Byte offsets into a problem's text. An empty span at 0 means nowhere. */
typedef struct {
    gsize start;
    gsize end;
} TcxSpan;

GQuark tcx_error_quark(void);

/* Sets a TCX_ERROR and returns FALSE. */
gboolean tcx_fail(GError **error, TcxErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The text at fault, which a TCX_ERROR carries so that an editor can underline it. */
TcxSpan tcx_error_get_span(const GError *error);
void tcx_error_set_span(GError *error, TcxSpan span);
