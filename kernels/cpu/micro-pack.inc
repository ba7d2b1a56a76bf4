/* Packing: gathers a block into panels, which does all transposing and multiplies together the
 * operands of one side. Element (i, k) of a panel lies at k * width + i. */

SPECIALISED void TYPED(pack_panel)(const TcxView *view, gint64 first, gint64 count, gint64 k_begin,
                                   gint64 k_end, REAL *restrict panel, gint64 width,
                                   gboolean multiply)
{
    const REAL *restrict data = view->data;
    const gint64 *restrict kept = view->kept.at + first;
    const gint64 *restrict summed = view->summed.at;

    if (count == width && is_contiguous(&view->kept, first, width)) {
        for (gint64 k = k_begin; k < k_end; k++) {
            const REAL *line = data + kept[0] + summed[k];
            for (gint64 i = 0; i < width; i++)
                panel[k * width + i] = multiply ? panel[k * width + i] * line[i] : line[i];
        }
    } else if (count == width) {
        for (gint64 k = k_begin; k < k_end; k++) {
            const REAL *line = data + summed[k];
            for (gint64 i = 0; i < width; i++)
                panel[k * width + i] =
                    multiply ? panel[k * width + i] * line[kept[i]] : line[kept[i]];
        }
    } else {
        for (gint64 k = k_begin; k < k_end; k++) {
            for (gint64 i = 0; i < width; i++) {
                REAL value = i < count ? data[kept[i] + summed[k]] : 0;
                panel[k * width + i] = multiply ? panel[k * width + i] * value : value;
            }
        }
    }
}

SPECIALISED void TYPED(pack)(const TcxBlock *block, REAL *packed, gint64 width)
{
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
            REAL *panel = packed + first * depth;

            TYPED(pack_panel)(&block->views[0], first, count, k, k_end, panel, width, FALSE);
            for (int view = 1; view < block->n_views; view++)
                TYPED(pack_panel)(&block->views[view], first, count, k, k_end, panel, width, TRUE);
        }
    }
}

static void TYPED(pack_rows)(const TcxBlock *block, void *packed)
{
    TYPED(pack)(block, packed, TILE_ROWS);
}

static void TYPED(pack_columns)(const TcxBlock *block, void *packed)
{
    TYPED(pack)(block, packed, TILE_COLUMNS);
}
