/* The micro-kernels for the element type REAL. TYPED() gives each name its suffix. */

#ifdef VECTOR_BYTES
typedef REAL TYPED(Vector) __attribute__((vector_size(VECTOR_BYTES)));
#define LANES ((gint64)(VECTOR_BYTES / sizeof(REAL)))
#else
typedef REAL TYPED(Vector);
#define LANES ((gint64)1)
#endif

#define VECTOR TYPED(Vector)
#define TILE_COLUMNS (TILE_VECTORS * LANES)

SPECIALISED VECTOR TYPED(load)(const REAL *place)
{
    VECTOR vector;

    memcpy(&vector, place, sizeof vector);
    return vector;
}

SPECIALISED void TYPED(put)(REAL *place, VECTOR vector, gboolean accumulate)
{
    if (accumulate)
        vector += TYPED(load)(place);
    memcpy(place, &vector, sizeof vector);
}

#include "kernels/cpu/micro-loops.inc"
#include "kernels/cpu/micro-pack.inc"
#include "kernels/cpu/micro-tile.inc"

static const TcxMicro TYPED(micro) = {
    .lanes = LANES,
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
    .block_rows = BLOCK_ROWS,
    .block_columns = L2_BYTES / sizeof(REAL) / BLOCK_DEPTH / TILE_COLUMNS * TILE_COLUMNS,
    .block_depth = BLOCK_DEPTH,
    .pack_rows = TYPED(pack_rows),
    .pack_columns = TYPED(pack_columns),
    .multiply = TYPED(multiply),
    .sum_along_kept = TYPED(sum_along_kept),
    .sum_along_summed = TYPED(sum_along_summed),
    .store = TYPED(store),
    .add = TYPED(add),
};

#undef TILE_COLUMNS
#undef VECTOR
#undef LANES
#undef TYPED
#undef REAL
