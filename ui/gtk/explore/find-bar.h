/* Finds an index or a tensor by name. It emits "found" when it has picked one, and "closed". */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_FIND_BAR (tcx_find_bar_get_type())
G_DECLARE_FINAL_TYPE(TcxFindBar, tcx_find_bar, TCX, FIND_BAR, GtkBox)

void tcx_find_bar_set_explorer(TcxFindBar *self, TcxExplorer *explorer);
void tcx_find_bar_open(TcxFindBar *self);
