/* "@random W, H": the tensors whose random values may go into a result beside data files. */
#pragma once

#include "engine/problem/problem.h"

#define TCX_RANDOM_SETTING "random"

/* The set of names in such a list. An operand's position, from 0, gives its name. */
GHashTable *tcx_random_inputs_name(const TcxSource *source, const char *list);

/* Those of all the source's @random lines. */
GHashTable *tcx_random_inputs_list(const TcxSource *source);

/* Marks them among the problem's tensors, which have their data files. */
gboolean tcx_random_inputs_read(TcxProblem *problem, const TcxSource *source, GError **error);

/* "B, C": the random tensors of a problem that also has data files, or NULL if there are none.
 * With `unchosen`, only those that @random does not name. */
char *tcx_random_inputs_format(const TcxProblem *problem, gboolean unchosen);

/* Before a result is saved or shown: fails, and names them, if any are not chosen. */
gboolean tcx_random_inputs_check(const TcxProblem *problem, GError **error);
