/* The configurations to compare, with a button that adds one. */
#pragma once

#include "ui/gtk/compare/case-chip.h"
#include "ui/gtk/models/hardware.h"

#define TCX_TYPE_CASE_BAR (tcx_case_bar_get_type())
G_DECLARE_FINAL_TYPE(TcxCaseBar, tcx_case_bar, TCX, CASE_BAR, GtkBox)

/* Starts with one for each available back end. */
void tcx_case_bar_set_hardware(TcxCaseBar *self, TcxHardware *hardware);

/* Whether the user has added or removed any. */
gboolean tcx_case_bar_is_chosen(TcxCaseBar *self);

/* Sets all aside but one that can race orders: an OpenMP one, which is added if need be. */
void tcx_case_bar_narrow(TcxCaseBar *self);

/* Brings back those that were set aside. */
void tcx_case_bar_widen(TcxCaseBar *self);

/* Appends a TcxBenchmarkCase for each that is shown. Fails if the MPI settings are at fault. */
gboolean tcx_case_bar_collect(TcxCaseBar *self, GArray *cases, GError **error);
