/* Steps through the order, and tells of what is picked. */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_STEP_BAR (tcx_step_bar_get_type())
G_DECLARE_FINAL_TYPE(TcxStepBar, tcx_step_bar, TCX, STEP_BAR, GtkBox)

void tcx_step_bar_set_explorer(TcxStepBar *self, TcxExplorer *explorer);
