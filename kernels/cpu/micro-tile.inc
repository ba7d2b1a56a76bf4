/* The product of a box of rows and one of columns, one register tile at a time. */

/* The constants that a tile is compiled for. */
typedef struct {
    int rows;
    int vectors;
    gboolean packed;
} TYPED(Shape);

/* In real numbers, from the offsets of a vector's elements. */
SPECIALISED gint64 TYPED(vector_at)(const gint64 *at, gint64 vector)
{
    return at[vector * LANES / PARTS] * PARTS + vector * LANES % PARTS;
}

/* Adds term k. A packed panel's vectors all come from columns[0]. */
SPECIALISED void TYPED(add_term)(TYPED(Shape) shape, const REAL *const *rows, gint64 row_offset,
                                 const REAL *const *columns, gint64 column_offset,
                                 VECTOR sums[TILE_ROWS][TILE_VECTORS])
{
    UNROLLED
    for (gint64 part = 0; part < PARTS; part++) {
        VECTOR line[TILE_VECTORS];

        UNROLLED
        for (int v = 0; v < shape.vectors; v++)
            line[v] = OF_REAL(load)(shape.packed ? columns[0] + (part * shape.vectors + v) * LANES
                                                 : columns[v] + column_offset);
        UNROLLED
        for (int row = 0; row < shape.rows; row++) {
            const REAL factor = rows[row][row_offset * PARTS + part];

            UNROLLED
            for (int v = 0; v < shape.vectors; v++)
                sums[row][v] += factor * line[v];
        }
    }
}

/* With a constant stride the loop has nothing to look up. Returns the depth. */
SPECIALISED gint64 TYPED(add_even_terms)(TYPED(Shape) shape, const REAL *const *rows, gint64 stride,
                                         const REAL *columns, gint64 first, gint64 depth,
                                         VECTOR sums[TILE_ROWS][TILE_VECTORS])
{
    BY_FOURS
    for (gint64 k = first; k < depth; k++, columns += PARTS * shape.vectors * LANES)
        TYPED(add_term)(shape, rows, k * stride, &columns, 0, sums);
    return depth;
}

/* Two lines are fetched with each term, which spreads the waiting over the arithmetic. */
SPECIALISED void TYPED(add_terms)(TYPED(Shape) shape, const TcxPanels *panels,
                                  const REAL *const *rows, gint64 vector, TcxFetch fetch,
                                  VECTOR sums[TILE_ROWS][TILE_VECTORS])
{
    const gint64 *row_terms = panels->rows.summed.at;
    const gint64 *column_terms = panels->columns.summed.at;
    const gint64 depth = panels->depth;
    const gint64 fetching = MIN(fetch.count / 2, depth);
    const REAL *columns[TILE_VECTORS];
    gint64 k = 0;

    UNROLLED
    for (int v = 0; v < shape.vectors; v++)
        columns[v] = (const REAL *)panels->columns.data +
                     (shape.packed ? vector * LANES * depth * PARTS
                                   : TYPED(vector_at)(panels->columns.kept.at, vector + v));
    for (gint64 i = 2 * fetching; i < fetch.count; i++)
        FETCH(fetch.base + fetch.lines[i]);
    for (; k < fetching; k++) {
        FETCH(fetch.base + fetch.lines[2 * k]);
        FETCH(fetch.base + fetch.lines[2 * k + 1]);
        TYPED(add_term)(shape, rows, row_terms[k], columns, shape.packed ? 0 : column_terms[k],
                        sums);
        columns[0] += shape.packed ? PARTS * shape.vectors * LANES : 0;
    }
    if (shape.packed && shape.rows == TILE_ROWS && shape.vectors == TILE_VECTORS &&
        panels->rows.summed.run >= depth) {
        if (panels->rows.summed.stride == 1)
            k = TYPED(add_even_terms)(shape, rows, 1, columns[0], k, depth, sums);
        else if (panels->rows.summed.stride == TILE_ROWS)
            k = TYPED(add_even_terms)(shape, rows, TILE_ROWS, columns[0], k, depth, sums);
    }
    for (; k < depth; k++) {
        TYPED(add_term)(shape, rows, row_terms[k], columns, shape.packed ? 0 : column_terms[k],
                        sums);
        columns[0] += shape.packed ? PARTS * shape.vectors * LANES : 0;
    }
}

/* One vector's columns of a tile. */
static void TYPED(scatter)(const TcxPanels *panels, gint64 row, gint64 n_rows, gint64 first,
                           const REAL *tile)
{
    const gint64 *restrict at = panels->column_at + first;
    const guint8 *fresh = panels->fresh ? panels->fresh + first : NULL;
    const gboolean accumulate = panels->accumulate;
    const gboolean all_fresh = !fresh || (fresh[0] && fresh[CHUNK - 1]);
    const gboolean contiguous = panels->store != TCX_STORE_SCATTERED && all_fresh &&
                                at[CHUNK - 1] - at[0] == CHUNK - 1 && WHOLE_ELEMENTS;

    for (gint64 r = 0; r < n_rows; r++, tile += TILE_VECTORS * LANES) {
        ELEMENT *restrict line = (ELEMENT *)panels->result + panels->row_at[row + r];
        const ELEMENT *restrict sums = (const ELEMENT *)tile;

        if (contiguous)
            OF_REAL(put)((REAL *)(line + at[0]), OF_REAL(load)(tile), accumulate);
        for (gint64 i = 0; !contiguous && !accumulate && i < CHUNK; i++)
            line[at[i]] = sums[i];
        for (gint64 i = 0; !contiguous && accumulate && i < CHUNK; i++) {
            if (all_fresh || fresh[i])
                line[at[i]] += sums[i];
        }
    }
}

SPECIALISED void TYPED(put_tile)(TYPED(Shape) shape, const TcxPanels *panels, gint64 row,
                                 gint64 vector, VECTOR sums[TILE_ROWS][TILE_VECTORS],
                                 gboolean accumulate, gboolean streams)
{
    const gint64 n_rows = panels->n_rows - row;
    const gint64 *row_at = panels->row_at + row;
    REAL *places[TILE_VECTORS];

    UNROLLED
    for (int v = 0; v < shape.vectors; v++)
        places[v] = (REAL *)panels->result + TYPED(vector_at)(panels->column_at, vector + v);
    UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        if (r >= n_rows)
            break;

        const gint64 offset = row_at[r] * PARTS;

        UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
#ifdef STREAM
            if (streams) {
                STREAM(places[v] + offset, sums[r][v]);
                continue;
            }
#endif
            OF_REAL(put)(places[v] + offset, sums[r][v], accumulate);
        }
    }
}

SPECIALISED void TYPED(store_tile)(TYPED(Shape) shape, const TcxPanels *panels, gint64 row,
                                   gint64 vector, VECTOR sums[TILE_ROWS][TILE_VECTORS])
{
    const gint64 first = vector * LANES / PARTS;
    gboolean scatters = panels->store >= TCX_STORE_STRADDLING;

    /* A repeated column may be stored twice, but not added twice. */
    for (int v = 0; panels->accumulate && panels->fresh && v < shape.vectors; v++)
        scatters |= !panels->fresh[first + v * LANES / PARTS];
    if (scatters) {
        _Alignas(TCX_ALIGNMENT) REAL tile[TILE_ROWS][TILE_VECTORS * LANES];

        UNROLLED
        for (int r = 0; r < shape.rows; r++) {
            UNROLLED
            for (int v = 0; v < shape.vectors; v++)
                OF_REAL(put)(&tile[r][v * LANES], sums[r][v], FALSE);
        }
        for (gint64 i = 0; i < shape.vectors * LANES / PARTS; i += CHUNK)
            TYPED(scatter)(panels, row, MIN(shape.rows, panels->n_rows - row), first + i,
                           &tile[0][i * PARTS]);
    } else if (panels->accumulate) {
        TYPED(put_tile)(shape, panels, row, vector, sums, TRUE, FALSE);
    } else if (panels->store == TCX_STORE_STREAMING) {
        TYPED(put_tile)(shape, panels, row, vector, sums, FALSE, TRUE);
    } else {
        TYPED(put_tile)(shape, panels, row, vector, sums, FALSE, FALSE);
    }
}

static void TYPED(fetch_result)(const TcxPanels *panels, gint64 row, gint64 n_rows, gint64 vector,
                                gint64 vectors)
{
    for (gint64 r = row; r < MIN(row + n_rows, panels->n_rows); r++) {
        const REAL *line = (const REAL *)panels->result + panels->row_at[r] * PARTS;

        __builtin_prefetch(line + TYPED(vector_at)(panels->column_at, vector), 1);
        for (gint64 v = vector; v < vector + vectors; v++)
            __builtin_prefetch(line + TYPED(vector_at)(panels->column_at, v) + LANES - 1, 1);
    }
}

/* The tiles of some rows, from one vector to another. A row past the last repeats that. */
SPECIALISED void TYPED(strip)(TYPED(Shape) shape, const TcxPanels *panels, gint64 row,
                              gint64 vector, gint64 end, Fetcher *fetcher)
{
    const REAL *rows[TILE_ROWS];

    UNROLLED
    for (int r = 0; r < shape.rows; r++)
        rows[r] = (const REAL *)panels->rows.data +
                  panels->rows.kept.at[MIN(row + r, panels->n_rows - 1)] * PARTS;
    for (; vector < end; vector += shape.vectors) {
        VECTOR sums[TILE_ROWS][TILE_VECTORS];

        if (panels->cold)
            TYPED(fetch_result)(panels, row, shape.rows, vector, shape.vectors);
        UNROLLED
        for (int r = 0; r < shape.rows; r++) {
            UNROLLED
            for (int v = 0; v < shape.vectors; v++)
                sums[r][v] = (VECTOR){0};
        }
        TYPED(add_terms)(shape, panels, rows, vector, take_share(fetcher, fetcher->share), sums);
        TYPED(store_tile)(shape, panels, row, vector, sums);
    }
}

SPECIALISED void TYPED(strip_of_width)(int rows, gboolean packed, const TcxPanels *panels,
                                       gint64 row, Fetcher *fetcher)
{
    const gint64 vectors = panels->n_columns * PARTS / LANES;
    const gint64 whole = count_in_whole_tiles(vectors);

    if (whole > 0)
        TYPED(strip)((TYPED(Shape)){rows, TILE_VECTORS, packed}, panels, row, 0, whole, fetcher);
    if (TILE_VECTORS > 2 && width_of_last_tiles(vectors) == 2)
        TYPED(strip)((TYPED(Shape)){rows, 2, packed}, panels, row, whole, vectors, fetcher);
    else if (whole < vectors)
        TYPED(strip)((TYPED(Shape)){rows, 1, packed}, panels, row, whole, vectors, fetcher);
}

SPECIALISED void TYPED(multiply_strips)(gboolean packed, const TcxPanels *panels, Fetcher *fetcher)
{
    gint64 row = 0;

    for (; row + TILE_ROWS / 2 < panels->n_rows; row += TILE_ROWS)
        TYPED(strip_of_width)(TILE_ROWS, packed, panels, row, fetcher);
    if (row < panels->n_rows)
        TYPED(strip_of_width)(TILE_ROWS / 2, packed, panels, row, fetcher);
}

static void TYPED(multiply)(const TcxPanels *panels)
{
    Fetcher fetcher = start_fetching(
        panels->fetches, tcx_divide_up(panels->n_rows, TILE_ROWS) *
                             tcx_divide_up(panels->n_columns * PARTS, TILE_VECTORS * LANES));

    if (PARTS == 1 && !panels->packed)
        TYPED(multiply_strips)(FALSE, panels, &fetcher);
    else
        TYPED(multiply_strips)(TRUE, panels, &fetcher);
#ifdef STREAM
    if (panels->store == TCX_STORE_STREAMING)
        END_STREAMS();
#endif
}
