#include "engine/run/mpi-run.h"

#include "engine/base/memory.h"
#include "engine/run/host-run.h"
#include "engine/run/input.h"
#include "engine/run/scaling.h"
#include "kernels/mpi/execute.h"

typedef struct {
    TcxRun run;
    TcxWorld *world;
} MpiRun;

/* Reads this rank's box of an input, and nothing else of it. */
static gboolean load_box(MpiRun *self, const TcxShare *share, int operand, int input,
                         GError **error)
{
    const TcxExecutable *executable = self->run.executable;
    const TcxStep *step = share->step;
    char *place = self->run.inputs + executable->input_offsets[input];
    g_auto(TcxReader) reader = {0};
    g_auto(TcxWalk) walk = {0};
    TcxBox box;

    tcx_grid_box(&share->tensors[operand].home, step, self->world->rank, &box);

    const gint64 count = tcx_box_elements(&box, step, tcx_step_indices(step, operand));

    if (count == 0 || tcx_step_length(step, G_MAXUINT64) == 0)
        return TRUE;
    if (!tcx_reader_open(&reader, &self->run, input, error))
        return FALSE;

    tcx_walk_init(&walk, step, operand, &box, NULL);
    for (gint64 done = 0; done < count;) {
        const TcxStretch stretch = tcx_walk_at(&walk, done);
        const gint64 part = stretch.stride == 1 ? stretch.count : 1;

        if (!tcx_reader_read(&reader, stretch.offset, part,
                             place + done * tcx_dtype_size(step->dtype), error))
            return FALSE;
        done += part;
    }
    return TRUE;
}

static gboolean load(TcxRun *run, GError **error)
{
    const TcxPlan *plan = run->executable->plan;

    for (int k = 0; k < tcx_plan_n_steps(plan); k++) {
        const TcxList operands = tcx_plan_step(plan, k)->operands;

        for (int i = 0; i < operands.n; i++) {
            if (operands.at[i] < plan->problem->n_inputs &&
                !load_box((MpiRun *)run, tcx_executable_share(run->executable, k), i,
                          operands.at[i], error))
                return FALSE;
        }
    }
    return TRUE;
}

static void average_steps(const TcxExecutable *executable, double *timings)
{
    for (int k = 0; k < tcx_plan_n_steps(executable->plan); k++) {
        timings[1 + k] = 0;
        for (int rank = 0; rank < executable->config.ranks; rank++) {
            const double *own = timings + tcx_executable_rank_timing(executable, rank, k);

            timings[1 + k] += (own[TCX_COMPUTING] + own[TCX_TALKING]) / executable->config.ranks;
        }
    }
}

typedef double Seconds[TCX_N_ACTIVITIES];

static void run_shares(TcxRun *run, TcxWorld *world, Seconds *own)
{
    double mark = tcx_run_clock();

    if (run->scaling)
        tcx_scaling_begin(run->scaling);
    for (int k = 0; k < tcx_plan_n_steps(run->executable->plan); k++) {
        if (run->on_step)
            run->on_step(k, mark, run->on_step_data);
        world->talking = 0;
        if (run->scaling)
            tcx_scaling_before(run->scaling, k, k, NULL);
        tcx_share_execute(tcx_executable_share(run->executable, k), world, tcx_run_operands(run, k),
                          tcx_run_result(run, k), run->workspace);
        if (run->scaling)
            tcx_scaling_after(run->scaling, k, NULL);

        const double end = tcx_run_clock();

        own[k][TCX_COMPUTING] = MAX(end - mark - world->talking, 0);
        own[k][TCX_TALKING] = world->talking;
        mark = end;
    }
}

/* The ranks' outputs are added up in pieces, and piece p ends on rank p modulo their number. */
static gint64 piece_elements(const TcxRun *run)
{
    return TCX_STAGE_BYTES / (gint64)tcx_dtype_size(run->executable->dtype);
}

/* Of one real number. Unsigned sums wrap around, as the kernel's do. */
static MPI_Datatype mpi_type_of(TcxDtype dtype)
{
    if (!tcx_dtype_is_tuned(dtype))
        return dtype == TCX_I64 ? MPI_UINT64_T : MPI_LONG_DOUBLE;
    return tcx_dtype_is_double(dtype) ? MPI_DOUBLE : MPI_FLOAT;
}

static void run_slices(TcxRun *run, TcxWorld *world, Seconds *own)
{
    const TcxDtype dtype = run->executable->dtype;
    const int n_steps = tcx_plan_n_steps(run->executable->plan);
    const gint64 count = tcx_run_output_elements(run);
    const gint64 piece = piece_elements(run);
    g_autofree double *seconds = g_new0(double, n_steps);

    tcx_host_run_slices(run, world->rank, world->ranks, seconds);
    for (int k = 0; k < n_steps; k++)
        own[k][TCX_COMPUTING] = seconds[k];
    if (run->scaling)
        tcx_scaling_align_ranks(run->scaling);
    for (gint64 first = 0; first < count; first += piece)
        tcx_world_add(world, (char *)tcx_run_output(run) + first * tcx_dtype_size(dtype),
                      (int)MIN(piece, count - first) * tcx_dtype_parts(dtype), mpi_type_of(dtype),
                      (int)(first / piece % world->ranks));
}

static gboolean visit_pieces(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error)
{
    const TcxWorld *world = ((MpiRun *)run)->world;
    const gsize element = tcx_dtype_size(run->executable->dtype);
    const gint64 count = tcx_run_output_elements(run);
    const gint64 piece = piece_elements(run);

    for (gint64 first = world->rank * piece; first < count; first += world->ranks * piece)
        func(first, MIN(piece, count - first), (char *)tcx_run_output(run) + first * element, data);
    return TRUE;
}

/* From the moment that all ranks are ready to the moment that the last has finished. Time that is
 * in no step was spent waiting for the others at the end. */
static gboolean repeat(TcxRun *run, double *timings, GError **error)
{
    TcxWorld *world = ((MpiRun *)run)->world;
    const int n_steps = tcx_plan_n_steps(run->executable->plan);
    g_autofree Seconds *own = g_new0(Seconds, n_steps);
    double in_steps = 0;

    tcx_world_barrier();

    const double start = tcx_run_clock();

    (run->executable->ops ? run_slices : run_shares)(run, world, own);
    tcx_world_barrier();
    timings[0] = tcx_run_clock() - start;
    for (int k = 0; k < n_steps; k++)
        in_steps += own[k][TCX_COMPUTING] + own[k][TCX_TALKING];
    own[n_steps - 1][TCX_TALKING] += MAX(timings[0] - in_steps, 0);

    tcx_world_reduce(timings, 1, MPI_MAX);
    tcx_world_gather(own[0], n_steps * TCX_N_ACTIVITIES,
                     timings + tcx_executable_rank_timing(run->executable, 0, 0));
    if (world->rank == 0)
        average_steps(run->executable, timings);
    return TRUE;
}

/* The output as boxes that are each contiguous in C order: whole in the inner indices, a range of
 * one, and a single position in those outside it. */
typedef struct {
    const TcxStep *step;
    gint64 room;  /* in elements */
    gint64 first; /* where rank 0's slab starts in this round */
} Slabs;

static gint64 slab_at(const Slabs *slabs, gint64 first, TcxBox *box)
{
    const TcxStep *step = slabs->step;
    const guint64 kept = tcx_step_indices(step, step->n_operands);

    tcx_grid_box(&(TcxGrid){0}, step, 0, box);
    box->absent = first >= tcx_step_length(step, kept);
    for (int index = 0; !box->absent && index < step->n_indices; index++) {
        const gint64 stride = tcx_step_stride(step, step->n_operands, index);

        if (stride > 0) {
            box->begin[index] = first / stride % step->sizes[index];
            box->sizes[index] =
                CLAMP(slabs->room / stride, 1, step->sizes[index] - box->begin[index]);
        }
    }
    return tcx_box_elements(box, step, kept);
}

static gint64 slab_start(const Slabs *slabs, int rank)
{
    gint64 first = slabs->first;
    TcxBox box;

    for (int before = 0; before < rank; before++)
        first += slab_at(slabs, first, &box);
    return first;
}

static void slab_box(gconstpointer slabs, int rank, TcxBox *box)
{
    slab_at(slabs, slab_start(slabs, rank), box);
}

/* A rank's own box may be thin in the innermost index, and would then take a write for every few
 * elements. So the ranks trade boxes for slabs, a round at a time. */
static gboolean visit(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error)
{
    TcxWorld *world = ((MpiRun *)run)->world;
    const TcxShare *share =
        tcx_executable_share(run->executable, tcx_plan_n_steps(run->executable->plan) - 1);
    const TcxExchange exchange = {world, share, share->step->n_operands, run->workspace, FALSE};
    char *buffer = run->workspace + 2 * TCX_STAGE_BYTES;
    Slabs slabs = {share->step, TCX_SLAB_BYTES / (gint64)tcx_dtype_size(share->step->dtype), 0};

    while (slabs.first < tcx_run_output_elements(run)) {
        const gint64 first = slab_start(&slabs, world->rank);
        TcxBox box;
        const gint64 count = slab_at(&slabs, first, &box);

        tcx_exchange(&exchange, tcx_holding_home(&exchange, tcx_run_output(run)),
                     (TcxHolding){slab_box, &slabs, buffer});
        if (count > 0)
            func(first, count, buffer, data);
        slabs.first = slab_start(&slabs, world->ranks);
    }
    return TRUE;
}

static void take_most(double *values, int n)
{
    tcx_world_reduce(values, n, MPI_MAX);
}

TcxRun *tcx_mpi_run_new(const TcxExecutable *executable, TcxWorld *world, GError **error)
{
    static const TcxRunOps ops = {load,
                                  repeat,
                                  visit,
                                  tcx_host_run_measure,
                                  tcx_host_run_finish,
                                  tcx_host_run_release,
                                  tcx_host_run_survey,
                                  tcx_host_run_multiply,
                                  .take_most = take_most};
    static const TcxRunOps sliced_ops = {tcx_host_run_load,     repeat,
                                         visit_pieces,          tcx_host_run_measure,
                                         tcx_host_run_finish,   tcx_host_run_release,
                                         tcx_host_run_survey,   tcx_host_run_multiply,
                                         .take_most = take_most};
    g_autoptr(TcxRun) run =
        tcx_run_extend(sizeof(MpiRun), executable->ops ? &sliced_ops : &ops, executable);

    ((MpiRun *)run)->world = world;
    run->rank = world->rank;
    for (int k = 0;
         executable->addressable && !executable->ops && k < tcx_plan_n_steps(executable->plan); k++)
        tcx_share_start(tcx_executable_share(executable, k), world);
    if (!tcx_host_run_allocate(run, tcx_memory_available() / world->neighbours, error))
        return NULL;
    return g_steal_pointer(&run);
}
