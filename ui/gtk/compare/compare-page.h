/* The Compare page: what to compare, and the verdict and the charts. */
#pragma once

#include "ui/gtk/models/comparer.h"
#include "ui/gtk/models/document.h"
#include "ui/gtk/models/hardware.h"

#define TCX_TYPE_COMPARE_PAGE (tcx_compare_page_get_type())
G_DECLARE_FINAL_TYPE(TcxComparePage, tcx_compare_page, TCX, COMPARE_PAGE, GtkBox)

void tcx_compare_page_set_models(TcxComparePage *self, TcxDocument *document, TcxComparer *comparer,
                                 TcxHardware *hardware);

/* Compares on the document's problem, or says in the page why not. */
void tcx_compare_page_start(TcxComparePage *self);

/* Sets the page up to race the best few orders on one back end, and starts that in place of any
 * comparison that is running. Call it once the page is shown. */
void tcx_compare_page_race(TcxComparePage *self);
