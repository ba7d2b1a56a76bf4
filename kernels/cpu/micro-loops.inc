/* The inner loops of steps that have no matrix shape. They read the operands in place. */

SPECIALISED void TYPED(gather)(const ELEMENT *restrict data, const TcxOffsets *offsets,
                               gint64 count, ELEMENT *restrict line, gboolean multiply)
{
    const gint64 *restrict at = offsets->at;
    const ELEMENT *start = data + at[0];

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
                                     ELEMENT *line)
{
    const gint64 count = along_kept ? block->n_kept : block->n_summed;

    for (int v = 0; v == 0 || v < block->n_views; v++) {
        const TcxBlockView *view = &block->views[v];
        const TcxOffsets *along = along_kept ? &view->kept : &view->summed;
        const TcxOffsets *across = along_kept ? &view->summed : &view->kept;
        const ELEMENT *data = (const ELEMENT *)view->data + across->at[fixed];

        if (v == 0)
            TYPED(gather)(data, along, count, line, FALSE);
        else
            TYPED(gather)(data, along, count, line, TRUE);
    }
}

static void TYPED(sum_along_kept)(const TcxBlock *block, double *restrict totals)
{
    const gint64 count = block->n_kept;
    _Alignas(TCX_ALIGNMENT) ELEMENT sums[TCX_LINE];
    _Alignas(TCX_ALIGNMENT) ELEMENT line[TCX_LINE];

    TYPED(product_line)(block, TRUE, 0, sums);
    for (gint64 k = 1; k < block->n_summed; k++) {
        TYPED(product_line)(block, TRUE, k, line);
        for (gint64 i = 0; i < count; i++)
            sums[i] += line[i];
    }
    for (gint64 i = 0; i < count * PARTS; i++)
        totals[i] += ((const REAL *)sums)[i];
}

static void TYPED(sum_along_summed)(const TcxBlock *block, double *restrict totals)
{
    /* Independent chains hide the latency of an addition. */
    enum {
        CHAINS = 4
    };
    const gint64 count = tcx_round_up(block->n_summed * PARTS, CHAINS * LANES);
    _Alignas(TCX_ALIGNMENT) ELEMENT line[TCX_LINE] = {0};

    for (gint64 i = 0; i < block->n_kept; i++) {
        VECTOR chains[CHAINS] = {0};
        REAL lanes[2 * LANES];

        TYPED(product_line)(block, FALSE, i, line);
        for (gint64 k = 0; k < count; k += CHAINS * LANES) {
            for (int chain = 0; chain < CHAINS; chain++)
                chains[chain] += OF_REAL(load)((const REAL *)line + k + chain * LANES);
        }
        /* Real and imaginary parts alternate, and only even distances keep them apart. */
        OF_REAL(put)(lanes, chains[0] + chains[2], FALSE);
        OF_REAL(put)(lanes + LANES, chains[1] + chains[3], FALSE);
        for (gint64 half = LANES; half >= PARTS; half /= 2) {
            for (gint64 lane = 0; lane < half; lane++)
                lanes[lane] += lanes[lane + half];
        }
        for (gint64 part = 0; part < PARTS; part++)
            totals[i * PARTS + part] += lanes[part];
    }
}

static void TYPED(store)(const double *restrict totals, const TcxTarget *target)
{
    REAL *restrict data = target->data;
    const gint64 *restrict at = target->rows.at;
    const gint64 count = target->n_rows * PARTS;
    const gboolean accumulate = target->accumulate;

    if (target->rows.stride == 1 && !accumulate) {
        for (gint64 i = 0; i < count; i++)
            data[at[0] * PARTS + i] = (REAL)totals[i];
        return;
    }
    for (gint64 i = 0; i < count; i++) {
        REAL *place = data + at[i / PARTS] * PARTS + i % PARTS;

        *place = (REAL)(accumulate ? *place + totals[i] : totals[i]);
    }
}

static void TYPED(combine)(TcxLine out, TcxLine a, int sign, TcxLine b, gint64 count)
{
    REAL *sum = out.data;
    const REAL *first = a.data;
    const REAL *second = b.data;
    const REAL factor = (REAL)sign;
    const gboolean dense = out.stride == 1 && a.stride == 1 && b.stride == 1;
    gint64 i = 0;

    for (; dense && i + LANES <= count * PARTS; i += LANES)
        OF_REAL(put)(sum + i, OF_REAL(load)(first + i) + factor * OF_REAL(load)(second + i), FALSE);
    for (; i < count * PARTS; i++) {
        const gint64 start = i - i % PARTS;

        sum[start * out.stride + i % PARTS] =
            first[start * a.stride + i % PARTS] + factor * second[start * b.stride + i % PARTS];
    }
}
