/* The right pane: the steps of the selected order, and the orders ranked by cost. */
#pragma once

#include "ui/document.h"

#define TCX_TYPE_ORDER_PANE (tcx_order_pane_get_type())
G_DECLARE_FINAL_TYPE(TcxOrderPane, tcx_order_pane, TCX, ORDER_PANE, GtkBox)

void tcx_order_pane_set_document(TcxOrderPane *self, TcxDocument *document);
