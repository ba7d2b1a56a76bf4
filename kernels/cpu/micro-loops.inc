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
        if (i > 0 && i < run) {
            memcpy(line + run - CHUNK, start + run - CHUNK, CHUNK * sizeof *line);
            continue;
        }
        for (; offsets->stride == 1 && i < run; i++)
            line[i] = multiply ? line[i] * start[i] : start[i];
        for (; i < run; i++)
            line[i] = multiply ? line[i] * *start : *start;
    }
}

/* The product of some operands along the kept or the summed positions, at position `fixed` of the
 * others. It is made in `line`, unless it lies in one piece already. */
SPECIALISED const ELEMENT *TYPED(product_line)(const TcxBlockView *views, int n_views, gint64 count,
                                               gboolean along_kept, gint64 fixed, ELEMENT *line)
{
    for (int v = 0; v == 0 || v < n_views; v++) {
        const TcxOffsets *along = along_kept ? &views[v].kept : &views[v].summed;
        const TcxOffsets *across = along_kept ? &views[v].summed : &views[v].kept;
        const ELEMENT *data = (const ELEMENT *)views[v].data + across->at[fixed];

        if (n_views == 1 && along->run == count && along->stride == 1)
            return data;
        if (v == 0)
            TYPED(gather)(data, along, count, line, FALSE);
        else
            TYPED(gather)(data, along, count, line, TRUE);
    }
    return line;
}

/* The first operand's line, and that of all the others or else NULL. */
typedef struct {
    const ELEMENT *first;
    const ELEMENT *others;
    _Alignas(TCX_ALIGNMENT) ELEMENT room[2][TCX_LINE];
} TYPED(Lines);

SPECIALISED void TYPED(find_lines)(const TcxBlock *block, gboolean along_kept, gint64 fixed,
                                   TYPED(Lines) *lines)
{
    const gint64 count = along_kept ? block->n_kept : block->n_summed;

    lines->first = TYPED(product_line)(block->views, 1, count, along_kept, fixed, lines->room[0]);
    lines->others = block->n_views == 1
                        ? NULL
                        : TYPED(product_line)(block->views + 1, block->n_views - 1, count,
                                              along_kept, fixed, lines->room[1]);
}

static void TYPED(sum_lines)(const TcxBlock *block, ELEMENT *restrict sums)
{
    const gint64 count = block->n_kept;
    Fetcher fetcher = start_fetching(block->fetches, block->n_summed);
    TYPED(Lines) lines;

    for (gint64 k = 0; k == 0 || k < block->n_summed; k++) {
        fetch_share(&fetcher);
        TYPED(find_lines)(block, TRUE, k, &lines);

        const ELEMENT *restrict first = lines.first;
        const ELEMENT *restrict others = lines.others;

        if (k == 0 && !others)
            memcpy(sums, first, count * sizeof *sums);
        for (gint64 i = 0; k == 0 && others && i < count; i++)
            sums[i] = first[i] * others[i];
        for (gint64 i = 0; k > 0 && !others && i < count; i++)
            sums[i] += first[i];
        for (gint64 i = 0; k > 0 && others && i < count; i++)
            sums[i] += first[i] * others[i];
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

    if (!accumulate && places->run == block->n_kept && places->stride == 1) {
        TYPED(sum_lines)(block, result);
        return;
    }
    TYPED(sum_lines)(block, sums);
    TYPED(put_line)(sums, block->n_kept, result, places, accumulate);
}

/* Adds to a total the real numbers of a line, or their products with another's. */
SPECIALISED void TYPED(add_up)(const REAL *line, const REAL *factors, gint64 count, double *total)
{
    /* Independent chains hide the latency of an addition. */
    enum {
        CHAINS = 4
    };
    VECTOR chains[CHAINS] = {0};
    REAL lanes[2 * LANES];
    gint64 k = 0;

    for (; k + CHAINS * LANES <= count; k += CHAINS * LANES) {
        UNROLLED
        for (int chain = 0; chain < CHAINS; chain++) {
            const VECTOR terms = OF_REAL(load)(line + k + chain * LANES);

            chains[chain] += factors ? terms * OF_REAL(load)(factors + k + chain * LANES) : terms;
        }
    }
    for (; WHOLE_ELEMENTS && k + LANES <= count; k += LANES)
        chains[0] += factors ? OF_REAL(load)(line + k) * OF_REAL(load)(factors + k)
                             : OF_REAL(load)(line + k);
    /* Real and imaginary parts alternate, and only even distances keep them apart. */
    OF_REAL(put)(lanes, chains[0] + chains[2], FALSE);
    OF_REAL(put)(lanes + LANES, chains[1] + chains[3], FALSE);
    UNROLLED
    for (gint64 half = LANES; half >= PARTS; half /= 2) {
        for (gint64 lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    }
    for (gint64 part = 0; part < PARTS; part++) {
        REAL sum = lanes[part];

        for (gint64 i = k + part; i < count; i += PARTS)
            sum += factors ? line[i] * factors[i] : line[i];
        total[part] += sum;
    }
}

static void TYPED(sum_along_summed)(const TcxBlock *block, double *restrict totals)
{
    const gint64 count = block->n_summed;
    Fetcher fetcher = start_fetching(block->fetches, block->n_kept);
    TYPED(Lines) lines;

    for (gint64 i = 0; i < block->n_kept; i++) {
        fetch_share(&fetcher);
        TYPED(find_lines)(block, FALSE, i, &lines);
        if (PARTS == 1 && lines.others) {
            TYPED(add_up)((const REAL *)lines.first, (const REAL *)lines.others, count, totals + i);
            continue;
        }
        for (gint64 k = 0; lines.others && k < count; k++)
            lines.room[0][k] = lines.first[k] * lines.others[k];
        TYPED(add_up)((const REAL *)(lines.others ? lines.room[0] : lines.first), NULL,
                      count * PARTS, totals + i * PARTS);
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
