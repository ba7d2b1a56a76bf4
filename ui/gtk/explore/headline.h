/* Says which order is shown and what it costs, or how the search is going. */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_HEADLINE (tcx_headline_get_type())
G_DECLARE_FINAL_TYPE(TcxHeadline, tcx_headline, TCX, HEADLINE, GtkBox)

void tcx_headline_set_explorer(TcxHeadline *self, TcxExplorer *explorer);
