/* Chooses the view, and what it shows. */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_VIEW_BAR (tcx_view_bar_get_type())
G_DECLARE_FINAL_TYPE(TcxViewBar, tcx_view_bar, TCX, VIEW_BAR, GtkBox)

void tcx_view_bar_set_explorer(TcxViewBar *self, TcxExplorer *explorer);
