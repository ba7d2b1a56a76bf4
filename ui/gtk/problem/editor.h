/* The problem's text, with its fault underlined and explained. */
#pragma once

#include "ui/gtk/models/document.h"

#define TCX_TYPE_EDITOR (tcx_editor_get_type())
G_DECLARE_FINAL_TYPE(TcxEditor, tcx_editor, TCX, EDITOR, GtkBox)

void tcx_editor_set_document(TcxEditor *self, TcxDocument *document);
