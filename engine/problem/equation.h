/* Equations: X(i,j) = A(i,k) B(k,j) */
#pragma once

#include "engine/problem/scanner.h"

/* Reads the rest of the line into the source's output and factors. */
gboolean tcx_equation_parse(TcxScanner *scanner, GError **error);

/* Reads all of `text` as one tensor with its indices, such as "A(i,k)". */
TcxTerm *tcx_equation_parse_term(const char *text, GError **error);

/* `factors` holds TcxTerm. */
char *tcx_equation_format(const TcxTerm *output, const GPtrArray *factors);
