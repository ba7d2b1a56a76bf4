/* Calls pasted from Python: C = np.einsum("ik,kj->ij", A, B) */
#pragma once

#include "engine/problem/scanner.h"

/* Whether a call starts on the scanner's line. */
gboolean tcx_call_is_next(const TcxScanner *scanner);

/* Reads it into the source's output and factors, and leaves the scanner at the end of the line on
 * which it closes. An operand is named after its expression, and is never evaluated. What else the
 * statement does is left out, with a remark. */
gboolean tcx_call_parse(TcxScanner *scanner, GError **error);
