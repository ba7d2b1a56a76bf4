/* Each step's speed against its operations for each byte, under what the back end can attain. */
#pragma once

#include "ui/figures/compare/panel.h"

/* Each back end's fastest run among those with a roof and a step to show. */
GPtrArray *tcx_roofline_rows(const TcxResults *results);

void tcx_roofline_add(TcxPanel *panel);
