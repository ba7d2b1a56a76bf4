/* The state graph on screen, with its legend. It pans, zooms and has tooltips. */
#pragma once

#include "ui/document.h"

#define TCX_TYPE_GRAPH_VIEW (tcx_graph_view_get_type())
G_DECLARE_FINAL_TYPE(TcxGraphView, tcx_graph_view, TCX, GRAPH_VIEW, GtkDrawingArea)

void tcx_graph_view_set_document(TcxGraphView *self, TcxDocument *document);

/* About the middle of the view. */
void tcx_graph_view_zoom(TcxGraphView *self, int notches);

/* Shows the whole graph, and keeps doing so until the user pans or zooms. */
void tcx_graph_view_fit(TcxGraphView *self);
