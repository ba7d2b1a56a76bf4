/* Einsum strings: ik,kj->ij */
#pragma once

#include "engine/problem/scanner.h"

/* Reads the rest of the line into the source's output and factors. The output is named "out". */
gboolean tcx_einsum_parse(TcxScanner *scanner, GError **error);

/* A to Z, then A1 to Z1 and so on. */
char *tcx_einsum_operand_name(guint position);
