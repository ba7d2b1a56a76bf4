/* The machine that a comparison ran on. */
#pragma once

#include "engine/base/json.h"

/* Its "description" is all of it in a line. `gpu` may be NULL. */
json_t *tcx_machine_object(const char *gpu);
