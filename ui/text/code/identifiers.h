/* Python names for a problem's tensors and indices, whatever their own are made of. */
#pragma once

#include <glib.h>

/* The names in use. It starts with Python's own and those that the generated code needs. */
typedef GHashTable TcxIdentifiers;

TcxIdentifiers *tcx_identifiers_new(void);

/* A new name as near to `wanted` as can be, which the set owns. One that would not begin with a
 * letter begins with `kind`. */
const char *tcx_identifiers_add(TcxIdentifiers *taken, const char *wanted, const char *kind);
