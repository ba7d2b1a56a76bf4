/* The moves from the selected state, each with its prospects. Clicking one forces it. */
#pragma once

#include "ui/gtk/models/explorer.h"

#define TCX_TYPE_MOVE_LIST (tcx_move_list_get_type())
G_DECLARE_FINAL_TYPE(TcxMoveList, tcx_move_list, TCX, MOVE_LIST, GtkBox)

void tcx_move_list_set_explorer(TcxMoveList *self, TcxExplorer *explorer);
