/* Charts of runs, as scenes that fill a given size. `records` holds TcxRecord, of runs that may
 * still be going. An empty chart says how to fill it. */
#pragma once

#include "engine/worker/record.h"
#include "ui/figures/scene.h"

typedef enum {
    TCX_CHART_REPEATS, /* the time of each repeat */
    TCX_CHART_STEPS,   /* the median, split by step, and the spread */
    TCX_CHART_MEMORY,  /* predicted against measured */
    TCX_N_CHARTS,
} TcxChart;

const char *tcx_chart_title(TcxChart which);

TcxScene *tcx_chart_scene(TcxChart which, const GPtrArray *records, double width, double height,
                          const TcxTheme *theme);

/* The two lines at the top of such a chart. The first returns the room that is left for the plot.
 */
TcxRect tcx_chart_add_title(TcxScene *scene, const char *title);
void tcx_chart_add_key(TcxScene *scene, const char *key);
