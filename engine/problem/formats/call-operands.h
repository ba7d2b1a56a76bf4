/* The operands of a pasted call: their names, and what their expressions do to them. */
#pragma once

#include "engine/problem/formats/expression.h"

/* Gives each factor, which has its labels, the meaning of its span in `operands`; an empty span
 * leaves a factor as it is. With `named`, a factor is named after its tensor.
 *
 * Sets `refused` to the first factor whose expression one product cannot express, or to -1. Such a
 * factor is named after all of its expression. */
void tcx_take_operands(TcxSource *source, const TcxSpan *operands, gboolean named, int *refused);

/* Reorders the labels as the expression reorders the axes. FALSE if it cannot. */
gboolean tcx_transpose_ref(TcxTensorRef *ref, TcxTransposition how);

/* "self.w[0]" gives "self_w_0". Empty if there is no letter. */
char *tcx_name_after(const TcxSource *source, TcxSpan span);
