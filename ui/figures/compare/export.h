/* Saves a comparison: its charts as SVG, PDF or PNG, or its data as CSV or JSON. */
#pragma once

#include "engine/compare/results.h"

typedef enum {
    TCX_PLOT_TIME,
    TCX_PLOT_SPEED_UP,
    TCX_PLOT_RATE,
    TCX_PLOT_STEPS,
    TCX_PLOT_SWEEP,
    TCX_PLOT_SCALING,
    TCX_PLOT_RACE,
    TCX_PLOT_ROOFLINE,
    TCX_N_PLOTS,
} TcxPlot;

#define TCX_ALL_PLOTS TCX_N_PLOTS

/* By TcxPlot, ending in NULL. */
extern const char *const tcx_plot_names[];

/* Fails if the name's extension is none of these, or this build cannot write it. */
gboolean tcx_results_check_export(const char *path, GError **error);

/* A figure has one chart, or all for which there are data. */
gboolean tcx_results_export(const TcxResults *results, TcxPlot plot, const char *path,
                            GError **error);

char *tcx_results_to_json(const TcxResults *results);
