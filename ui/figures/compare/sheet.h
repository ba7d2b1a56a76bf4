/* A comparison's charts as scenes, whose height follows from their width and what they hold. */
#pragma once

#include "ui/figures/compare/export.h"
#include "ui/figures/scene.h"

const char *tcx_plot_title(TcxPlot plot);

/* One chart. Without data for it, or with NULL results, it says how to fill it. */
TcxScene *tcx_plot_scene(const TcxResults *results, TcxPlot plot, double width,
                         const TcxTheme *theme);

gboolean tcx_plot_has_data(const TcxResults *results, TcxPlot plot);

/* A figure to export: one chart or all that have data, with the problem, the verdict, the notes and
 * the machine. Fails if the one chart has none. */
TcxScene *tcx_sheet_scene(const TcxResults *results, TcxPlot plot, GError **error);
