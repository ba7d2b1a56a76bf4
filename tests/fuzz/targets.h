/* Each reader of users' files, with what must hold of it whatever the bytes. A breach aborts. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* and its folder in tests/data/fuzz */
    void (*try_bytes)(const char *bytes, gsize size);
} FuzzTarget;

/* Ends in one with no name. */
extern const FuzzTarget fuzz_targets[];
