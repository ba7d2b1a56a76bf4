/* What the window can run on: which back ends are there, and how MPI is started. "changed" is
 * emitted when the GPU has been looked for, and when an option changes. */
#pragma once

#include "engine/backends/configuration.h"

#include <gio/gio.h>

#define TCX_TYPE_HARDWARE (tcx_hardware_get_type())
G_DECLARE_FINAL_TYPE(TcxHardware, tcx_hardware, TCX, HARDWARE, GObject)

TcxHardware *tcx_hardware_new(void);

/* As tcx_backend_unavailable(), but it never waits. */
const char *tcx_hardware_unavailable(TcxHardware *self, TcxBackend backend);

/* Settled, with those of the options below that are sound. */
TcxConfig tcx_hardware_usual(TcxHardware *self, TcxBackend backend);

/* What the back end would run on, or why it cannot. */
char *tcx_hardware_describe(TcxHardware *self, TcxBackend backend);

/* The MPI options "ranks", "hostfile" and "launcher", as typed; empty for the default. They are
 * remembered between launches. */
const char *tcx_hardware_get_option(TcxHardware *self, const char *name);
void tcx_hardware_set_option(TcxHardware *self, const char *name, const char *value);

/* Gives an unsettled configuration those that apply to it. */
gboolean tcx_hardware_apply(TcxHardware *self, TcxConfig *config, GError **error);
