/* A batch of tiny products, with one product in each lane. Tensors are transposed on the way in and
 * out, so that each of their elements is a vector. */

SPECIALISED void OF_REAL(load_across)(const REAL *data, const gint64 *at, gint64 span,
                                      VECTOR *elements)
{
    for (gint64 first = 0; span >= LANES && first < span; first += LANES) {
        const gint64 start = MIN(first, span - LANES);
        VECTOR square[LANES];

        OF_REAL(load_square)(data + start, at, square);
        UNROLLED
        for (gint64 i = 0; i < LANES; i++)
            elements[start + i] = square[i];
    }
    for (gint64 element = 0; span < LANES && element < span; element++) {
        REAL lanes[LANES];

        UNROLLED
        for (gint64 lane = 0; lane < LANES; lane++)
            lanes[lane] = data[at[lane] + element];
        elements[element] = OF_REAL(load)(lanes);
    }
}

SPECIALISED void OF_REAL(put_across)(REAL *data, const gint64 *at, gint64 span,
                                     const VECTOR *elements)
{
    for (gint64 first = 0; span >= LANES && first < span; first += LANES) {
        const gint64 start = MIN(first, span - LANES);
        VECTOR square[LANES];

        UNROLLED
        for (gint64 i = 0; i < LANES; i++)
            square[i] = elements[start + i];
        OF_REAL(transpose)(square);
        UNROLLED
        for (gint64 lane = 0; lane < LANES; lane++)
            OF_REAL(put)(data + at[lane] + start, square[lane], FALSE);
    }
    for (gint64 element = 0; span < LANES && element < span; element++) {
        for (gint64 lane = 0; lane < LANES; lane++)
            data[at[lane] + element] = ((const REAL *)&elements[element])[lane];
    }
}

/* Two rows by two columns at a time. An odd last one is done twice, and stored once. */
SPECIALISED void OF_REAL(multiply_across)(const TcxTinyBatch *batch, const VECTOR *left,
                                          const VECTOR *right, VECTOR *result)
{
    const TcxBlockView *rows = batch->sides[0]->views;
    const TcxBlockView *columns = batch->sides[1]->views;
    const gint64 n_rows = batch->sides[0]->n_kept;
    const gint64 n_columns = batch->sides[1]->n_kept;

    for (gint64 row = 0; row < n_rows; row += 2) {
        for (gint64 column = 0; column < n_columns; column += 2) {
            const gint64 r[] = {row, MIN(row + 1, n_rows - 1)};
            const gint64 c[] = {column, MIN(column + 1, n_columns - 1)};
            VECTOR sums[4] = {0};

            for (int i = 0; batch->accumulate && i < 4; i++)
                sums[i] = result[batch->row_at[r[i / 2]] + batch->column_at[c[i % 2]]];
            for (gint64 k = 0; k < batch->sides[0]->n_summed; k++) {
                UNROLLED
                for (int i = 0; i < 4; i++)
                    sums[i] += left[rows->kept.at[r[i / 2]] + rows->summed.at[k]] *
                               right[columns->kept.at[c[i % 2]] + columns->summed.at[k]];
            }
            UNROLLED
            for (int i = 0; i < 4; i++)
                result[batch->row_at[r[i / 2]] + batch->column_at[c[i % 2]]] = sums[i];
        }
    }
}

/* The lanes jump from product to product, which hides the stream from the hardware prefetcher. */
SPECIALISED void OF_REAL(fetch_across)(const REAL *data, const gint64 *at, gint64 span)
{
    const gint64 ahead = 2048;
    const char *end = (const char *)(data + at[LANES - 1] + span);

    for (const char *line = (const char *)(data + at[0]);
         at[LANES - 1] - at[0] < LANES * span && line < end; line += TCX_ALIGNMENT)
        __builtin_prefetch(line + ahead);
}

static void OF_REAL(multiply_batch)(const TcxTinyBatch *batch)
{
    VECTOR elements[3][TCX_TINY_ELEMENTS];

    for (gint64 first = 0; first < batch->n_batch; first += LANES) {
        for (int i = 0; i < 3; i++) {
            const REAL *data = i < 2 ? batch->operands[i] : batch->result;

            OF_REAL(fetch_across)(data, batch->batch_at[i] + first, batch->spans[i]);
            if (i < 2 || batch->accumulate)
                OF_REAL(load_across)(data, batch->batch_at[i] + first, batch->spans[i],
                                     elements[i]);
        }
        OF_REAL(multiply_across)(batch, elements[0], elements[1], elements[2]);
        OF_REAL(put_across)(batch->result, batch->batch_at[2] + first, batch->spans[2],
                            elements[2]);
    }
}
