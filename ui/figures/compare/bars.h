/* The charts with a row for each configuration, at the main size. */
#pragma once

#include "ui/figures/compare/panel.h"

void tcx_bars_add_time(TcxPanel *panel);
void tcx_bars_add_speed_up(TcxPanel *panel);
void tcx_bars_add_rate(TcxPanel *panel);
void tcx_bars_add_steps(TcxPanel *panel);
