/* The inner loops of steps that have no matrix shape. They read the operands in place. */

SPECIALISED void TYPED(gather)(const REAL *restrict data, const TcxOffsets *offsets, gint64 count,
                               REAL *restrict line, gboolean multiply)
{
    const gint64 *restrict at = offsets->at;
    const REAL *start = data + at[0];

    if (offsets->stride == 1) {
        for (gint64 i = 0; i < count; i++)
            line[i] = multiply ? line[i] * start[i] : start[i];
    } else if (offsets->stride == 0) {
        for (gint64 i = 0; i < count; i++)
            line[i] = multiply ? line[i] * *start : *start;
    } else {
        for (gint64 i = 0; i < count; i++)
            line[i] = multiply ? line[i] * data[at[i]] : data[at[i]];
    }
}

/* The product of the operands along the kept or the summed positions, at position `fixed` of the
 * others. */
SPECIALISED void TYPED(product_line)(const TcxBlock *block, gboolean along_kept, gint64 fixed,
                                     REAL *line)
{
    const gint64 count = along_kept ? block->n_kept : block->n_summed;

    for (int v = 0; v == 0 || v < block->n_views; v++) {
        const TcxView *view = &block->views[v];
        const TcxOffsets *along = along_kept ? &view->kept : &view->summed;
        const TcxOffsets *across = along_kept ? &view->summed : &view->kept;
        const REAL *data = (const REAL *)view->data + across->at[fixed];

        if (v == 0)
            TYPED(gather)(data, along, count, line, FALSE);
        else
            TYPED(gather)(data, along, count, line, TRUE);
    }
}

static void TYPED(sum_along_kept)(const TcxBlock *block, double *restrict totals)
{
    const gint64 count = block->n_kept;
    _Alignas(TCX_ALIGNMENT) REAL sums[TCX_LINE];
    _Alignas(TCX_ALIGNMENT) REAL line[TCX_LINE];

    TYPED(product_line)(block, TRUE, 0, sums);
    for (gint64 k = 1; k < block->n_summed; k++) {
        TYPED(product_line)(block, TRUE, k, line);
        for (gint64 i = 0; i < count; i++)
            sums[i] += line[i];
    }
    for (gint64 i = 0; i < count; i++)
        totals[i] += sums[i];
}

static void TYPED(sum_along_summed)(const TcxBlock *block, double *restrict totals)
{
    /* Independent chains hide the latency of an addition. */
    enum {
        CHAINS = 4
    };
    const gint64 count = tcx_round_up(block->n_summed, CHAINS * LANES);
    _Alignas(TCX_ALIGNMENT) REAL line[TCX_LINE] = {0};

    for (gint64 i = 0; i < block->n_kept; i++) {
        VECTOR chains[CHAINS] = {0};
        REAL lanes[LANES];

        TYPED(product_line)(block, FALSE, i, line);
        for (gint64 k = 0; k < count; k += CHAINS * LANES) {
            for (int chain = 0; chain < CHAINS; chain++)
                chains[chain] += TYPED(load)(line + k + chain * LANES);
        }
        TYPED(put)(lanes, (chains[0] + chains[1]) + (chains[2] + chains[3]), FALSE);
        for (gint64 half = LANES / 2; half > 0; half /= 2) {
            for (gint64 lane = 0; lane < half; lane++)
                lanes[lane] += lanes[lane + half];
        }
        totals[i] += lanes[0];
    }
}

static void TYPED(store)(const double *restrict totals, gint64 count, void *result,
                         const TcxOffsets *offsets)
{
    REAL *restrict data = result;
    const gint64 *restrict at = offsets->at;

    if (offsets->stride == 1) {
        for (gint64 i = 0; i < count; i++)
            data[at[0] + i] = (REAL)totals[i];
    } else {
        for (gint64 i = 0; i < count; i++)
            data[at[i]] = (REAL)totals[i];
    }
}

static void TYPED(add)(const void *partial, gint64 count, void *result)
{
    for (gint64 i = 0; i < count; i++)
        ((REAL *)result)[i] += ((const REAL *)partial)[i];
}
