#include "engine/base/list.h"

GArray *tcx_ids_range(int n)
{
    GArray *ids = tcx_ids_new();

    for (int id = 0; id < n; id++)
        tcx_ids_add(ids, id);
    return ids;
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

void tcx_ids_normalise(GArray *ids)
{
    guint kept = 0;

    g_array_sort(ids, compare_ids);
    for (guint i = 0; i < ids->len; i++) {
        if (kept == 0 || g_array_index(ids, int, i) != g_array_index(ids, int, kept - 1))
            g_array_index(ids, int, kept++) = g_array_index(ids, int, i);
    }
    g_array_set_size(ids, kept);
}

int tcx_list_find(TcxList list, int id)
{
    for (int i = 0; i < list.n; i++) {
        if (list.at[i] == id)
            return i;
    }
    return -1;
}

int tcx_ids_search(GArray *ids, int id)
{
    guint place = 0;

    return g_array_binary_search(ids, &id, compare_ids, &place) ? (int)place : -1;
}

gboolean tcx_list_equal(TcxList a, TcxList b)
{
    return a.n == b.n && (a.n == 0 || memcmp(a.at, b.at, a.n * sizeof(int)) == 0);
}

TcxList tcx_list_copy(TcxList list)
{
    return (TcxList){g_memdup2(list.at, list.n * sizeof(int)), list.n};
}

void tcx_list_free(TcxList list)
{
    g_free((gpointer)list.at);
}
