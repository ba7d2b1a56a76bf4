/* The middle of the window: the headline, the offer of an order with less work, and the graph. */
#pragma once

#include "ui/graph-view.h"

#define TCX_TYPE_GRAPH_PANE (tcx_graph_pane_get_type())
G_DECLARE_FINAL_TYPE(TcxGraphPane, tcx_graph_pane, TCX, GRAPH_PANE, GtkBox)

void tcx_graph_pane_set_document(TcxGraphPane *self, TcxDocument *document);
TcxGraphView *tcx_graph_pane_get_view(TcxGraphPane *self);
