/* Unicode spaces in an einsum string. opt_einsum.get_symbol() hands them out as labels, and text
 * that is pasted from a web page has them as blanks. The reader takes each for a label, and the
 * shapes then decide. */
#pragma once

#include "engine/problem/problem.h"

/* Adds to `blanks` the labels that are only white space. The problem has its tensors, with the
 * shapes that are known. Fails if it cannot be told. */
gboolean tcx_find_blanks(const TcxSource *source, const TcxProblem *problem, GHashTable *blanks,
                         GError **error);

/* Takes the blanks out of the source's terms, for showing and editing them. `draft` is its own, or
 * NULL if it has none, and then only the no-break space goes. */
void tcx_source_drop_blanks(TcxSource *source, const TcxProblem *draft);
