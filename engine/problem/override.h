/* What the command line adds to a problem, or puts in place of what its file says. */
#pragma once

#include "engine/problem/source.h"

/* "i=5,j=60" */
gboolean tcx_override_sizes(TcxSource *source, const char *sizes, GError **error);

/* "5x8,60x9": one shape for each operand, where an empty one is a scalar. The file's sizes go. */
gboolean tcx_override_shapes(TcxSource *source, const char *shapes, GError **error);

/* One .npy file for each operand. `paths` ends in NULL. */
gboolean tcx_override_data(TcxSource *source, const char *const *paths, GError **error);
