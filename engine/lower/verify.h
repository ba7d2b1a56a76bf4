/* Checks an executable's use of memory, without relying on how its buffers were placed. */
#pragma once

#include "engine/lower/executable.h"

/* Fails, naming the operation, unless every view lies within its buffer, nothing is read before it
 * is written or after it is overwritten, and all of it lies within the predicted bytes. */
gboolean tcx_executable_verify(const TcxExecutable *executable, GError **error);
