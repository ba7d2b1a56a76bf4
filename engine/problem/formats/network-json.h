/* Reading the networks that cotengra and OMEinsum save as JSON. */
#pragma once

#include "engine/problem/source.h"

/* The tensors are named T0, T1 and so on, and each index by its label. The source has no text of
 * its own. Errors, later ones too, begin with the file's name. */
TcxSource *tcx_network_json_load(const char *path, GError **error);

/* The same problem as the text of a .tcn file. A label that is no name there gets one. */
char *tcx_network_json_to_tcn(const char *path, GError **error);
