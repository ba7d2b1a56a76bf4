/* The charts with a line for each series. There must be one. */
#pragma once

#include "ui/figures/compare/panel.h"

void tcx_curves_add_sweep(TcxPanel *panel);
void tcx_curves_add_scaling(TcxPanel *panel);
