/* A plan lowered for one back end: a kernel for each step and a place for each tensor. Making one
 * touches no tensor memory, so the prediction and the run come from the same code. */
#pragma once

#include "engine/backends/configuration.h"
#include "engine/lower/arena.h"
#include "engine/lower/fusion.h"
#include "engine/plan/sliced.h"
#include "kernels/mpi/share.h"

/* Ranks gather the output in contiguous pieces of this size at most, to write or check them. */
#define TCX_SLAB_BYTES ((gint64)1 << 20)

/* Each loop over slices at least doubles the work, which is below 2^62 in a program that can run.
 */
#define TCX_MAX_LOOPS 64

/* An upper bound on what the run holds, on each rank or on the device: the total is the sum. */
typedef struct {
    TcxCount inputs;
    TcxCount peak; /* the arena of intermediates and the output */
    TcxCount workspace;
    TcxCount total;
} TcxBytes;

typedef struct {
    TcxPlan *plan;
    TcxConfig config;
    TcxDtype dtype; /* that its tensors are held and computed in */
    TcxBytes bytes;
    /* FALSE if a count is past what any machine could address. The rest is then not filled in, and
     * `bytes` is the cost model's. */
    gboolean addressable;
    const TcxBackendOps *ops; /* NULL where ranks share each step, and the kernels are shares */
    TcxKernel **kernels;      /* by shape, and then by step. The first shape is a whole slice */
    GPtrArray *fusions;       /* of TcxFusion; may be NULL */
    int n_shapes;
    int short_shapes[TCX_MAX_LOOPS]; /* by loop: what its last round adds to the shape */
    gint64 *chunk_bytes; /* by input and then the output, and by loop: from one chunk to the next */
    gboolean adds;       /* the output starts as zeros, and each slice adds to it */
    gint64 *input_offsets; /* by input, in bytes */
    int *originals;        /* by input: the first that has the same values */
    int *readers;          /* by input: the step that reads it; only where ranks share each step */
    gint64 input_bytes;
    TcxArenaBlock *blocks; /* by step: its result, in bytes */
    gsize kernel_workspace;
} TcxExecutable;

/* The workspace is shrunk as far as the plan's limit asks and the kernels can. */
TcxExecutable *tcx_executable_new(const TcxPlan *plan, const TcxConfig *config);
void tcx_executable_free(TcxExecutable *executable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxExecutable, tcx_executable_free)

/* How the ranks share a step, or NULL if the back end is not MPI or they take whole slices. */
static inline const TcxShare *tcx_executable_share(const TcxExecutable *executable, int step)
{
    return executable->ops ? NULL : (const TcxShare *)executable->kernels[step];
}

/* A repeat's timings are its seconds, then each step's. With MPI a step's are the mean over the
 * ranks, and there follow, by rank and then by step, the seconds of each activity. */
typedef enum {
    TCX_COMPUTING,
    TCX_TALKING, /* waiting for other ranks included */
    TCX_N_ACTIVITIES,
} TcxActivity;

static inline gsize tcx_executable_rank_timing(const TcxExecutable *executable, int rank, int step)
{
    const gsize n_steps = tcx_plan_n_steps(executable->plan);

    return 1 + n_steps + (rank * n_steps + step) * TCX_N_ACTIVITIES;
}

static inline gsize tcx_executable_n_timings(const TcxExecutable *executable)
{
    return tcx_executable_rank_timing(
        executable, executable->config.backend == TCX_BACKEND_MPI ? executable->config.ranks : 0,
        0);
}

TcxBytes tcx_predict_bytes(const TcxPlan *plan, const TcxConfig *config);

/* In bytes: what no run of the problem can do with less of, and what kernels like to have. */
double tcx_executable_least_workspace(const TcxProblem *problem, const TcxConfig *config);
double tcx_executable_usual_workspace(const TcxConfig *config);

/* Fails with TCX_ERROR_CANNOT_RUN if the run is over its problem's memory limit. */
gboolean tcx_executable_check_limit(const TcxExecutable *executable, GError **error);

/* Fails with TCX_ERROR_CANNOT_RUN if the run needs more than `available` bytes. */
gboolean tcx_executable_check_fit(const TcxExecutable *executable, guint64 available,
                                  GError **error);
