/* Finds the best plan among those that fit in a given amount of memory. */
#pragma once

#include "engine/run/program.h"
#include "engine/search/search.h"

/* Searches as `search` says, leaving out the orders whose run needs over `available` bytes. If none
 * fits, fails with TCX_ERROR_CANNOT_RUN and says how much would do. */
TcxAnswer *tcx_search_to_fit(TcxProblem *problem, const TcxSearch *search, const TcxConfig *config,
                             guint64 available, GError **error);
