/* A queue of ids that gives back the least first: by key, then tie, then id. */
#pragma once

#include <glib.h>

typedef struct {
    double key;
    double tie;
    int id;
} TcxHeapItem;

/* Starts zeroed. */
typedef struct {
    TcxHeapItem *items;
    int n;
    int room;
} TcxHeap;

void tcx_heap_clear(TcxHeap *heap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxHeap, tcx_heap_clear)

void tcx_heap_push(TcxHeap *heap, TcxHeapItem item);

/* The heap must not be empty. */
TcxHeapItem tcx_heap_pop(TcxHeap *heap);
