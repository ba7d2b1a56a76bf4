/* The chart of a race: a point for each order that ran right. There must be one. */
#pragma once

#include "ui/figures/compare/panel.h"

#define TCX_RACE_CHART_TITLE "Predicted cost against measured time"

void tcx_race_chart_add(TcxPanel *panel);
