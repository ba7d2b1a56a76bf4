/* One live chart of a runner's records. */
#pragma once

#include "ui/figures/charts.h"
#include "ui/runner.h"

#include <gtk/gtk.h>

#define TCX_TYPE_CHART_VIEW (tcx_chart_view_get_type())
G_DECLARE_FINAL_TYPE(TcxChartView, tcx_chart_view, TCX, CHART_VIEW, GtkDrawingArea)

GtkWidget *tcx_chart_view_new(TcxRunner *runner, TcxChart chart);
