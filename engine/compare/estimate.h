/* Keeps a comparison from starting what would take minutes. */
#pragma once

#include "engine/worker/record.h"

/* A repeat that is predicted to take longer is not started unasked. */
#define TCX_SLOW_SECONDS 60.0

/* Of one repeat. `earlier` is a run of the same configuration on a smaller problem, or NULL. */
double tcx_estimate_seconds(const TcxExecutable *executable, const TcxRecord *earlier);

/* Fails with TCX_ERROR_CANNOT_RUN, and the estimate, if that is slow. */
gboolean tcx_estimate_check(const TcxExecutable *executable, const TcxRecord *earlier,
                            GError **error);
