/* The machine that a comparison ran on. */
#pragma once

#include <json-glib/json-glib.h>

/* Its "description" is all of it in a line. `gpu` may be NULL. */
JsonObject *tcx_machine_object(const char *gpu);
