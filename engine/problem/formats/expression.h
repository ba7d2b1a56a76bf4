/* The Python expressions that one product can express: numbers times at most one tensor, which may
 * be transposed or conjugated, as in -0.5 * B.T.conj(). Nothing is evaluated. */
#pragma once

#include "engine/problem/source.h"

typedef enum {
    TCX_AXES_KEPT,
    TCX_AXES_REVERSED, /* .T */
    TCX_AXES_SWAPPED,  /* .mT: the last two */
} TcxTransposition;

typedef struct {
    TcxConstant coefficient;
    TcxSpan tensor; /* a name such as self.w[0], or the call; empty if there are only numbers */
    gboolean conjugated;
    TcxTransposition transposition;
} TcxExpression;

/* FALSE if `span` holds any other expression. The call whose arguments open at `call` counts as a
 * tensor; 0 is none. */
gboolean tcx_expression_read(const TcxSource *source, TcxSpan span, gsize call,
                             TcxExpression *expression);
