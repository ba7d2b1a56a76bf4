/* Lays children out as words are: each at its own width, in as many rows as they need. GtkFlowBox
 * would stretch them into columns. */
#pragma once

#include <gtk/gtk.h>

#define TCX_TYPE_WRAP_LAYOUT (tcx_wrap_layout_get_type())
G_DECLARE_FINAL_TYPE(TcxWrapLayout, tcx_wrap_layout, TCX, WRAP_LAYOUT, GtkLayoutManager)
