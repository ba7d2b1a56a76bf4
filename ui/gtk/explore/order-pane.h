/* The steps of the order that is shown, and the best orders to pick from. */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_ORDER_PANE (tcx_order_pane_get_type())
G_DECLARE_FINAL_TYPE(TcxOrderPane, tcx_order_pane, TCX, ORDER_PANE, GtkBox)

void tcx_order_pane_set_explorer(TcxOrderPane *self, TcxExplorer *explorer);
