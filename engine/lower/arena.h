/* Packs the results of a plan's steps into one block of memory, reusing each at its last use. */
#pragma once

#include <glib.h>

/* Block k is made by step k, and needed until step `last_use`, which may be k. */
typedef struct {
    gint64 size;
    int last_use;
    gint64 offset;
} TcxArenaBlock;

/* Sets the offsets and returns the arena's size. Blocks that are alive together never overlap. */
gint64 tcx_arena_pack(TcxArenaBlock *blocks, int n_blocks);
