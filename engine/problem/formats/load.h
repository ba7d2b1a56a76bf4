/* Reading a problem file of either format. */
#pragma once

#include "engine/problem/source.h"

/* A JSON network if its name says so, and else a .tcn file. */
TcxSource *tcx_source_load(const char *path, GError **error);
