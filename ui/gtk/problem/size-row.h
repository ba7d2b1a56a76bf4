/* One index and its size. */
#pragma once

#include "ui/gtk/models/document.h"

#define TCX_TYPE_SIZE_ROW (tcx_size_row_get_type())
G_DECLARE_FINAL_TYPE(TcxSizeRow, tcx_size_row, TCX, SIZE_ROW, GtkListBoxRow)

/* The document must have a source. */
void tcx_size_row_show(TcxSizeRow *self, TcxDocument *document, const char *index);
const char *tcx_size_row_get_index(TcxSizeRow *self);
