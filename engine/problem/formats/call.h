/* Calls pasted from Python: C = np.einsum("ik,kj->ij", A, B) */
#pragma once

#include "engine/problem/scanner.h"

/* Whether a call starts on the scanner's line. */
gboolean tcx_call_is_next(const TcxScanner *scanner);

/* Marks its statement as the source's equation, and leaves the scanner at the end of the line on
 * which that ends. */
gboolean tcx_call_skip(TcxScanner *scanner, GError **error);

/* Reads that statement into the source's output and factors, once the source has its entries. It
 * means what it means in Python, or it is bad input. */
gboolean tcx_call_parse(TcxSource *source, GError **error);
