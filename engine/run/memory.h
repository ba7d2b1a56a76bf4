/* What Linux says of memory: how much can be had, and how much this process has held. */
#pragma once

#include <glib.h>

/* The least of what the system can give without swapping, what the control groups have left, and
 * what the process's limits allow. */
guint64 tcx_memory_available(void);

/* The most anonymous memory that has been resident since the last reset: the high-water mark, less
 * the pages of the program and its libraries. */
gint64 tcx_memory_high_water(void);
void tcx_memory_reset_high_water(void);
