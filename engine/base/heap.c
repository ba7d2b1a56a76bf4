#include "engine/base/heap.h"

void tcx_heap_clear(TcxHeap *heap)
{
    g_free(heap->items);
    *heap = (TcxHeap){0};
}

static gboolean precedes(const TcxHeapItem *a, const TcxHeapItem *b)
{
    if (a->key != b->key)
        return a->key < b->key;
    return a->tie != b->tie ? a->tie < b->tie : a->id < b->id;
}

static void rise(TcxHeap *heap, int place, TcxHeapItem item)
{
    for (; place > 0 && precedes(&item, &heap->items[(place - 1) / 2]); place = (place - 1) / 2)
        heap->items[place] = heap->items[(place - 1) / 2];
    heap->items[place] = item;
}

void tcx_heap_push(TcxHeap *heap, TcxHeapItem item)
{
    if (heap->n == heap->room) {
        heap->room = MAX(2 * heap->room, 64);
        heap->items = g_renew(TcxHeapItem, heap->items, heap->room);
    }
    rise(heap, heap->n++, item);
}

TcxHeapItem tcx_heap_pop(TcxHeap *heap)
{
    const TcxHeapItem least = heap->items[0];
    int place = 0;

    heap->n--;
    for (int child = 1; child < heap->n; child = 2 * place + 1) {
        child += child + 1 < heap->n && precedes(&heap->items[child + 1], &heap->items[child]);
        heap->items[place] = heap->items[child];
        place = child;
    }
    rise(heap, place, heap->items[heap->n]);
    return least;
}
