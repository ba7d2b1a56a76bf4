/* Einsum strings: ik,kj->ij */
#pragma once

#include "engine/problem/scanner.h"

/* Gives the source its output, which is named "out". This comes first. */
void tcx_einsum_begin(TcxSource *source);

/* Reads the rest of the line into the source's output and factors. */
gboolean tcx_einsum_parse(TcxScanner *scanner, GError **error);

/* The same in stages, for labels that are written in another way. */
TcxTensorRef *tcx_einsum_add_operand(TcxSource *source, TcxSpan span, GError **error);
/* As in numpy: the ellipsis, then the labels that occur once, sorted. */
gboolean tcx_einsum_imply_output(TcxSource *source, GError **error);

/* A to Z, then A1 to Z1 and so on. */
char *tcx_einsum_operand_name(guint position);
