/* The dialog that says how MPI is started. */
#pragma once

#include "ui/gtk/models/hardware.h"

#include <adwaita.h>

#define TCX_TYPE_MPI_SETTINGS (tcx_mpi_settings_get_type())
G_DECLARE_FINAL_TYPE(TcxMpiSettings, tcx_mpi_settings, TCX, MPI_SETTINGS, AdwWindow)

void tcx_mpi_settings_show(GtkWindow *parent, TcxHardware *hardware);
