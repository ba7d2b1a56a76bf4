#include "engine/run/arena.h"

#include "engine/search/list.h"

static gboolean coexist(const TcxArenaBlock *blocks, int a, int b)
{
    return a <= blocks[b].consumer && b <= blocks[a].consumer;
}

static gint64 end_of(const TcxArenaBlock *block)
{
    return block->offset + block->size;
}

/* Puts a block in the lowest gap among `placed`, which is kept sorted by offset. */
static void place(TcxArenaBlock *blocks, GArray *placed, int block)
{
    gint64 offset = 0;
    guint position = 0;

    for (guint i = 0; i < placed->len; i++) {
        const int other = g_array_index(placed, int, i);

        if (coexist(blocks, block, other) && blocks[other].offset < offset + blocks[block].size)
            offset = MAX(offset, end_of(&blocks[other]));
    }
    while (position < placed->len && blocks[g_array_index(placed, int, position)].offset < offset)
        position++;
    blocks[block].offset = offset;
    g_array_insert_val(placed, position, block);
}

static int larger_first(gconstpointer a, gconstpointer b, gpointer data)
{
    const TcxArenaBlock *blocks = data;
    const gint64 one = blocks[*(const int *)a].size;
    const gint64 other = blocks[*(const int *)b].size;

    return (one < other) - (one > other);
}

/* Every block is packed up from the bottom or, if `from_top` says so, down from the top. */
static gint64 pack(TcxArenaBlock *blocks, int n_blocks, const gboolean *from_top)
{
    g_autoptr(GArray) queue = tcx_ids_new();
    g_autoptr(GArray) bottom = tcx_ids_new();
    g_autoptr(GArray) top = tcx_ids_new();
    gint64 size = 0;

    for (int block = 0; block < n_blocks; block++)
        tcx_ids_add(queue, block);
    g_array_sort_with_data(queue, larger_first, blocks);
    for (int i = 0; i < n_blocks; i++) {
        const int block = g_array_index(queue, int, i);

        place(blocks, from_top[block] ? top : bottom, block);
    }

    for (int a = 0; a < n_blocks; a++) {
        size = MAX(size, end_of(&blocks[a]));
        for (int b = a + 1; b <= blocks[a].consumer; b++) {
            if (from_top[a] != from_top[b])
                size = MAX(size, end_of(&blocks[a]) + end_of(&blocks[b]));
        }
    }
    for (int block = 0; block < n_blocks; block++) {
        if (from_top[block])
            blocks[block].offset = size - end_of(&blocks[block]);
    }
    return size;
}

/* Largest first does well on bushy trees. Taking turns at the two ends wastes nothing on a chain,
 * where largest first can. */
gint64 tcx_arena_pack(TcxArenaBlock *blocks, int n_blocks)
{
    g_autofree gboolean *one_end = g_new0(gboolean, n_blocks);
    g_autofree gboolean *by_turns = g_new0(gboolean, n_blocks);

    for (int block = n_blocks - 2; block >= 0; block--)
        by_turns[block] = !by_turns[blocks[block].consumer];

    const gint64 size_by_turns = pack(blocks, n_blocks, by_turns);
    const gint64 size = pack(blocks, n_blocks, one_end);

    return size <= size_by_turns ? size : pack(blocks, n_blocks, by_turns);
}
