/* The entry for a document's memory limit. What is typed takes effect after a pause, on Enter, or
 * when the focus leaves, so that "1" on the way to "16GB" is not taken for a limit. */
#pragma once

#include "ui/gtk/models/document.h"

#define TCX_TYPE_LIMIT_ENTRY (tcx_limit_entry_get_type())
G_DECLARE_FINAL_TYPE(TcxLimitEntry, tcx_limit_entry, TCX, LIMIT_ENTRY, GtkEntry)

void tcx_limit_entry_set_document(TcxLimitEntry *self, TcxDocument *document);

/* Applies what has been typed, or says why it cannot and shows the document's limit again. */
void tcx_limit_entry_finish_editing(TcxLimitEntry *self);
