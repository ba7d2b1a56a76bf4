/* The keyword arguments of a pasted call: dtype=np.float32, optimize=[(0, 1)]. */
#pragma once

#include "engine/problem/source.h"

/* Whether an argument has a keyword, or is **keywords. */
gboolean tcx_is_keyword_argument(const TcxSource *source, TcxSpan argument);

/* Honours it, once the source has its factors. One that may change the result and is not understood
 * is bad input. */
gboolean tcx_take_keyword_argument(TcxSource *source, TcxSpan argument, GError **error);
