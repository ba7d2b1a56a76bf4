/* Packing: gathers a block into panels, which does all transposing and multiplies together the
 * operands of one side. Element (i, k) of a panel lies at k * pitch + i. */

SPECIALISED void TYPED(pack_panel)(const TcxBlockView *view, gint64 first, gint64 count,
                                   gint64 k_begin, gint64 k_end, ELEMENT *restrict panel,
                                   gint64 width, gint64 pitch, gboolean multiply)
{
    const ELEMENT *restrict data = view->data;
    const gint64 *restrict kept = view->kept.at + first;
    const gint64 *restrict summed = view->summed.at;

    if (count == width && is_contiguous(&view->kept, first, width)) {
        for (gint64 k = k_begin; k < k_end; k++) {
            const ELEMENT *line = data + kept[0] + summed[k];
            for (gint64 i = 0; i < width; i++)
                panel[k * pitch + i] = multiply ? panel[k * pitch + i] * line[i] : line[i];
        }
    } else if (count == width) {
        for (gint64 k = k_begin; k < k_end; k++) {
            const ELEMENT *line = data + summed[k];
            for (gint64 i = 0; i < width; i++)
                panel[k * pitch + i] =
                    multiply ? panel[k * pitch + i] * line[kept[i]] : line[kept[i]];
        }
    } else {
        for (gint64 k = k_begin; k < k_end; k++) {
            for (gint64 i = 0; i < width; i++) {
                ELEMENT value = i < count ? data[kept[i] + summed[k]] : 0;
                panel[k * pitch + i] = multiply ? panel[k * pitch + i] * value : value;
            }
        }
    }
}

/* One line of complex elements becomes two real ones, as micro-complex.inc shows. */
SPECIALISED void TYPED(spread)(REAL *line, gboolean columns)
{
    REAL mixed[2 * TILE_ROWS];

    if (columns) {
        for (gint64 i = 0; i < TILE_COLUMNS; i += 2) {
            line[TILE_COLUMNS + i] = -line[i + 1];
            line[TILE_COLUMNS + i + 1] = line[i];
        }
        return;
    }
    memcpy(mixed, line, sizeof mixed);
    for (gint64 i = 0; i < TILE_ROWS; i++) {
        line[i] = mixed[2 * i];
        line[TILE_ROWS + i] = mixed[2 * i + 1];
    }
}

SPECIALISED void TYPED(pack)(const TcxBlock *block, ELEMENT *packed, gboolean columns)
{
    const gint64 pitch = columns ? TILE_COLUMNS : TILE_ROWS;
    const gint64 width = columns ? pitch / PARTS : pitch;
    /* Where memory runs across the panels, a few lines go into all panels before the next few, so
     * that the prefetcher sees as many straight streams as it can follow. */
    const gint64 streams = 8;
    const gint64 depth = block->n_summed;
    const gint64 band =
        is_contiguous(&block->views[0].kept, 0, MIN(width, block->n_kept)) ? streams : depth;

    for (gint64 k = 0; k < depth; k += band) {
        gint64 k_end = MIN(k + band, depth);

        for (gint64 first = 0; first < block->n_kept; first += width) {
            gint64 count = MIN(width, block->n_kept - first);
            ELEMENT *panel = packed + first * depth * (pitch / width);

            TYPED(pack_panel)(&block->views[0], first, count, k, k_end, panel, width, pitch, FALSE);
            for (int i = 1; i < block->n_views; i++) {
                const TcxBlockView *view = &block->views[i];

                TYPED(pack_panel)(view, first, count, k, k_end, panel, width, pitch, TRUE);
            }
            if (PARTS == 1)
                continue;
            for (gint64 line = k; line < k_end; line++)
                TYPED(spread)((REAL *)(panel + line * pitch), columns);
        }
    }
}

static void TYPED(pack_rows)(const TcxBlock *block, void *packed)
{
    TYPED(pack)(block, packed, FALSE);
}

static void TYPED(pack_columns)(const TcxBlock *block, void *packed)
{
    TYPED(pack)(block, packed, TRUE);
}
