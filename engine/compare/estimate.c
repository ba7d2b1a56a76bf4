#include "engine/compare/estimate.h"

#include "engine/base/format.h"
#include "engine/lower/rates.h"

#include <math.h>

/* A shorter run is mostly overhead, and says nothing of a longer one. */
#define TELLING_SECONDS 0.01

static double madds_of(const TcxCost *cost)
{
    return tcx_count_to_double(cost->of[TCX_OBJECTIVE_MADDS]);
}

double tcx_estimate_seconds(const TcxExecutable *executable, const TcxRecord *earlier)
{

    const double measured = earlier ? tcx_record_spread(earlier, TCX_WHOLE_REPEAT).median : 0;

    if (earlier && measured >= TELLING_SECONDS)
        return measured * madds_of(&executable->plan->cost) /
               fmax(madds_of(&earlier->executable->plan->cost), 1);
    return tcx_forecast(executable).seconds;
}

gboolean tcx_estimate_check(const TcxExecutable *executable, const TcxRecord *earlier,
                            GError **error)
{
    const double seconds = tcx_estimate_seconds(executable, earlier);
    g_autofree char *text = tcx_format_long_time(seconds);

    return seconds <= TCX_SLOW_SECONDS ||
           tcx_fail(error, TCX_ERROR_CANNOT_RUN, "one repeat would take about %s", text);
}
