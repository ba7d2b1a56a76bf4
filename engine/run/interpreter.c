#include "engine/run/interpreter.h"

#include "engine/run/scaling.h"
#include "kernels/threads.h"

/* Where the interpreter is among the loops. */
typedef struct {
    TcxRun *run;
    const TcxOperations *list;
    gint64 rounds[TCX_MAX_LOOPS];
    gint64 slice; /* the first of this round, counting all */
    int shape;
} Position;

static gboolean run_range(Position *at, int begin, int end, GError **error);

/* `tiles` is the thread's part of the workspace, within a tile loop. */
static void locate(const Position *at, const TcxOperation *operation, const gint64 *rounds,
                   const char *tiles, const void **addresses)
{
    const gint64 *jumps = operation->variants[at->shape].jumps;

    for (int i = 0; i <= operation->n_operands; i++) {
        const TcxBuffer *buffer = tcx_buffer_at(at->list, operation->buffers[i]);
        const char *address = buffer->role == TCX_BUFFER_TILE
                                  ? tiles + buffer->offset
                                  : at->run->addresses[operation->buffers[i]];

        for (int loop = 0; loop < operation->depth; loop++)
            address += rounds[loop] * jumps[i * operation->depth + loop];
        addresses[i] = address;
    }
}

/* These two go around a contraction, or around a whole tile loop. */
static gboolean start_work(const Position *at, const TcxOperation *operation, GError **error)
{
    TcxRun *run = at->run;

    run->slice = MAX(at->slice, run->first_slice);
    run->shape = at->shape;
    if (run->on_step)
        run->on_step(operation->step, run->now, run->on_step_data);
    return !run->scaling || tcx_scaling_before(run->scaling, operation, error);
}

static gboolean end_work(TcxRun *run, const TcxOperation *operation, GError **error)
{
    return (!run->scaling || tcx_scaling_after(run->scaling, operation, error)) &&
           (!run->timings || run->ops->charge(run, operation->step, error));
}

static gboolean contract(Position *at, const TcxOperation *operation, GError **error)
{
    TcxRun *run = at->run;

    locate(at, operation, at->rounds, NULL, run->operands);
    return start_work(at, operation, error) &&
           run->ops->execute(run, operation->variants[at->shape].kernel, run->operands,
                             (void *)run->operands[operation->n_operands], error) &&
           end_work(run, operation, error);
}

/* Slices that only overwrite their own parts need no zeros, unless rescaling looks at all of it. */
static gboolean clear(Position *at, const TcxOperation *operation, GError **error)
{
    TcxRun *run = at->run;

    if (!run->scaling &&
        !tcx_executable_step(run->executable, operation->step)->variants[0].step->accumulate)
        return TRUE;
    return run->ops->clear(run, tcx_run_array(run, operation->buffers[0]), error) &&
           (!run->timings || run->ops->charge(run, operation->step, error));
}

static gboolean reduce(Position *at, const TcxOperation *operation, GError **error)
{
    TcxRun *run = at->run;

    if (run->scaling)
        tcx_scaling_align_ranks(run->scaling);
    run->ops->reduce(run, tcx_run_array(run, operation->buffers[0]));
    return TRUE;
}

static int number_of(const Position *at, const TcxOperation *operation)
{
    return (int)(operation - tcx_operation_at(at->list, 0));
}

/* Only the rounds that have some of this process's slices. */
static gboolean loop_over_slices(Position *at, const TcxOperation *loop, GError **error)
{
    const gint64 start = at->slice;
    const int shape = at->shape;
    gboolean sound = TRUE;

    for (gint64 round = MAX(at->run->first_slice - start, 0) / loop->span;
         sound && round < loop->length && start + round * loop->span < at->run->end_slice;
         round++) {
        at->rounds[loop->depth] = round;
        at->slice = start + round * loop->span;
        at->shape = shape | (round == loop->length - 1 ? loop->short_shape : 0);
        sound = run_range(at, number_of(at, loop) + 1, loop->end, error);
    }
    at->slice = start;
    at->shape = shape;
    return sound;
}

typedef struct {
    const Position *at;
    const TcxOperation *loop;
    double seconds[TCX_MAX_FUSED_STEPS]; /* by step, on the first thread */
} Tiles;

/* Tile loops that lie directly inside each other are shared out as one. */
static void run_tile(gint64 tile, int thread, gpointer data)
{
    Tiles *tiles = data;
    const Position *at = tiles->at;
    const TcxOperation *loop = tiles->loop;
    const TcxOperation *operation = loop;
    char *own = at->run->workspace + thread * loop->thread_bytes;
    const void **addresses = (const void **)(own + loop->addresses_offset);
    const gboolean timed = thread == 0 && at->run->timings;
    double mark = timed ? tcx_run_clock() : 0;
    gint64 rounds[TCX_MAX_LOOPS];

    memcpy(rounds, at->rounds, loop->depth * sizeof *rounds);
    for (; operation->kind == TCX_OPERATION_TILE_LOOP; operation++)
        rounds[operation->depth] = tile / operation->span % operation->length;
    for (; operation <= tcx_operation_last(at->list, loop); operation++) {
        locate(at, operation, rounds, own, addresses);
        at->list->kernels->execute(operation->variants[at->shape].kernel, addresses,
                                   (void *)addresses[operation->n_operands],
                                   own + loop->kernel_offset);
        if (timed) {
            const double now = tcx_run_clock();

            tiles->seconds[operation->step - loop->step] += now - mark;
            mark = now;
        }
    }
}

/* Its steps share out the loop's time as the first thread spent it. */
static gboolean loop_over_tiles(Position *at, const TcxOperation *loop, GError **error)
{
    TcxRun *run = at->run;
    const int n_steps = tcx_operation_last(at->list, loop)->step - loop->step + 1;
    double *seconds = run->timings ? run->timings + 1 + loop->step : NULL;
    const double before = seconds ? seconds[0] : 0;
    Tiles tiles = {at, loop, {0}};
    double spent = 0;

    if (!start_work(at, loop, error))
        return FALSE;
    tcx_openmp_for(loop->length * loop->span, run->executable->config.options.threads, run_tile,
                   &tiles);
    if (!end_work(run, loop, error))
        return FALSE;
    for (int k = 0; k < n_steps; k++)
        spent += tiles.seconds[k];
    if (seconds && spent > 0) {
        const double all = seconds[0] - before;

        seconds[0] = before;
        for (int k = 0; k < n_steps; k++)
            seconds[k] += all * tiles.seconds[k] / spent;
    }
    return TRUE;
}

static gboolean (*const handlers[TCX_N_OPERATION_KINDS])(Position *, const TcxOperation *,
                                                         GError **) = {
    [TCX_OPERATION_CONTRACT] = contract,
    [TCX_OPERATION_CLEAR] = clear,
    [TCX_OPERATION_REDUCE] = reduce,
    [TCX_OPERATION_SLICE_LOOP] = loop_over_slices,
    [TCX_OPERATION_TILE_LOOP] = loop_over_tiles,
};

static gboolean run_range(Position *at, int begin, int end, GError **error)
{
    for (int number = begin; number < end; number = tcx_operation_at(at->list, number)->end) {
        const TcxOperation *operation = tcx_operation_at(at->list, number);

        if (!handlers[operation->kind](at, operation, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tcx_interpret(TcxRun *run, double *timings, GError **error)
{
    Position at = {.run = run, .list = &run->executable->list};

    run->timings = timings;
    if (timings)
        memset(timings, 0, tcx_executable_n_timings(run->executable) * sizeof *timings);
    if (run->scaling)
        tcx_scaling_begin(run->scaling);
    return (!timings || run->ops->begin(run, error)) &&
           run_range(&at, 0, (int)at.list->operations->len, error) &&
           (!timings || run->ops->wait(run, error));
}
