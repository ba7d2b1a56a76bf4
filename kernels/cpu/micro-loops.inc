/* The inner loops of steps that have no matrix shape. They read the operands in place. */

/* A shorter run than this is not worth a loop of its own. */
#define LEAST_RUN 4

/* The elements at the offsets become, or multiply, those of the line. */
SPECIALISED void TYPED(gather)(const ELEMENT *restrict data, const TcxOffsets *offsets,
                               gint64 count, ELEMENT *restrict line, gboolean multiply)
{
    const gint64 *restrict at = offsets->at;
    const gint64 run = offsets->run;

    if (run < LEAST_RUN || offsets->stride > 1) {
        for (gint64 i = 0; i < count; i++)
            line[i] = multiply ? line[i] * data[at[i]] : data[at[i]];
        return;
    }
    for (gint64 first = 0; first < count; first += run, line += run) {
        const ELEMENT *start = data + at[first];
        gint64 i = 0;

        /* The compiler would make a call of this, which costs more than a short run does. */
        for (; !multiply && offsets->stride == 1 && i + CHUNK <= run; i += CHUNK)
            memcpy(line + i, start + i, CHUNK * sizeof *line);
        for (; offsets->stride == 1 && i < run; i++)
            line[i] = multiply ? line[i] * start[i] : start[i];
        for (; i < run; i++)
            line[i] = multiply ? line[i] * *start : *start;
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

SPECIALISED void TYPED(sum_lines)(const TcxBlock *block, ELEMENT *restrict sums)
{
    _Alignas(TCX_ALIGNMENT) ELEMENT line[TCX_LINE];

    TYPED(product_line)(block, TRUE, 0, sums);
    for (gint64 k = 1; k < block->n_summed; k++) {
        TYPED(product_line)(block, TRUE, k, line);
        for (gint64 i = 0; i < block->n_kept; i++)
            sums[i] += line[i];
    }
}

static void TYPED(sum_along_kept)(const TcxBlock *block, double *restrict totals)
{
    _Alignas(TCX_ALIGNMENT) ELEMENT sums[TCX_LINE];

    TYPED(sum_lines)(block, sums);
    for (gint64 i = 0; i < block->n_kept * PARTS; i++)
        totals[i] += ((const REAL *)sums)[i];
}

static void TYPED(put_line)(const ELEMENT *restrict line, gint64 count, ELEMENT *restrict result,
                            const TcxOffsets *places, gboolean accumulate)
{
    const gint64 *restrict at = places->at;
    const gint64 run = places->run;

    if (run < LEAST_RUN || places->stride != 1) {
        for (gint64 i = 0; i < count; i++)
            result[at[i]] = accumulate ? result[at[i]] + line[i] : line[i];
        return;
    }
    for (gint64 first = 0; first < count; first += run) {
        REAL *to = (REAL *)(result + at[first]);
        const REAL *from = (const REAL *)(line + first);
        gint64 i = 0;

        for (; i + LANES <= run * PARTS; i += LANES)
            OF_REAL(put)(to + i, OF_REAL(load)(from + i), accumulate);
        for (; i < run * PARTS; i++)
            to[i] = accumulate ? to[i] + from[i] : from[i];
    }
}

static void TYPED(map)(const TcxBlock *block, void *result, const TcxOffsets *places,
                       gboolean accumulate)
{
    _Alignas(TCX_ALIGNMENT) ELEMENT sums[TCX_LINE];

    TYPED(sum_lines)(block, sums);
    TYPED(put_line)(sums, block->n_kept, result, places, accumulate);
}

static void TYPED(sum_along_summed)(const TcxBlock *block, double *restrict totals)
{
    /* Independent chains hide the latency of an addition. */
    enum {
        CHAINS = 4
    };
    const gint64 count = tcx_round_up(block->n_summed * PARTS, CHAINS * LANES);
    _Alignas(TCX_ALIGNMENT) ELEMENT line[TCX_LINE];

    memset(line, 0, count * sizeof(REAL));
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

static void TYPED(store)(const double *restrict totals, gint64 count, void *result,
                         const TcxOffsets *places, gboolean accumulate)
{
    _Alignas(TCX_ALIGNMENT) ELEMENT line[TCX_LINE];

    for (gint64 i = 0; i < count * PARTS; i++)
        ((REAL *)line)[i] = (REAL)totals[i];
    TYPED(put_line)(line, count, result, places, accumulate);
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

#undef LEAST_RUN
