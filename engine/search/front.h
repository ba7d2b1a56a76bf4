/* The trade-off between peak memory and work. */
#pragma once

#include "engine/search/effort.h"
#include "engine/search/question.h"

/* A plan for each point that no other order beats on both, by rising peak. Unless `proven` is set,
 * they are only the best found. The question's objective and peak limit are not read. */
GPtrArray *tcx_search_front(const TcxQuestion *question, TcxEffort effort, gboolean *proven);
