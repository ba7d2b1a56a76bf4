/* Lists of ids: indices, factors or operands. */
#pragma once

#include <glib.h>

/* Whoever hands one out says who owns `at`. */
typedef struct {
    const int *at;
    int n;
} TcxList;

static inline GArray *tcx_ids_new(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(int), 16);
}

static inline void tcx_ids_add(GArray *ids, int id)
{
    g_array_append_val(ids, id);
}

/* Valid until `ids` changes. */
static inline TcxList tcx_ids_list(const GArray *ids)
{
    return (TcxList){(const int *)(gconstpointer)ids->data, (int)ids->len};
}

/* 0 to n - 1. */
GArray *tcx_ids_range(int n);

/* Sorts, and drops repeats. */
void tcx_ids_normalise(GArray *ids);

/* The position of `id`, or -1. */
int tcx_list_find(TcxList list, int id);

/* The same, quickly, among ids that ascend. */
int tcx_ids_search(GArray *ids, int id);

gboolean tcx_list_equal(TcxList a, TcxList b);

/* Free the copy with tcx_list_free(). */
TcxList tcx_list_copy(TcxList list);
void tcx_list_free(TcxList list);
