/* A dot in a back end's colour. */
#pragma once

#include "engine/backends/backends.h"

#include <gtk/gtk.h>

GtkWidget *tcx_backend_dot_new(TcxBackend backend);
