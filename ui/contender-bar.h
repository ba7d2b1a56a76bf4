/* The configurations to compare, with a button that adds one. */
#pragma once

#include "ui/contender-chip.h"
#include "ui/hardware.h"

#define TCX_TYPE_CONTENDER_BAR (tcx_contender_bar_get_type())
G_DECLARE_FINAL_TYPE(TcxContenderBar, tcx_contender_bar, TCX, CONTENDER_BAR, GtkBox)

/* Starts with one for each available back end. */
void tcx_contender_bar_set_hardware(TcxContenderBar *self, TcxHardware *hardware);

/* Whether the user has added or removed any. */
gboolean tcx_contender_bar_is_chosen(TcxContenderBar *self);

/* Sets all aside but one that can race orders: an OpenMP one, which is added if need be. */
void tcx_contender_bar_narrow(TcxContenderBar *self);

/* Brings back those that were set aside. */
void tcx_contender_bar_widen(TcxContenderBar *self);

/* Appends a TcxContender for each that is shown. Fails if the MPI settings are at fault. */
gboolean tcx_contender_bar_collect(TcxContenderBar *self, GArray *contenders, GError **error);
