/* Orders as opt_einsum and numpy write them: [(0, 3), (1, 2), (0, 1)]. Each step names places in a
 * list of operands, takes those out, and puts its result at the end. A path may be only the start
 * of an order, and numpy's 'einsum_path' may come first. */
#pragma once

#include "engine/problem/problem.h"

/* Reads a part of the source's text into its path, once it has its factors. */
gboolean tcx_path_read(TcxSource *source, TcxSpan span, GError **error);

/* For the maker of a problem: puts a source's path, or one in a text of its own, in place of its
 * steps. */
void tcx_path_follow(TcxProblem *problem, const GArray *path);
gboolean tcx_path_apply(TcxProblem *problem, const char *text, GError **error);
