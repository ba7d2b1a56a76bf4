#include "engine/run/fused-run.h"

#include "kernels/threads.h"

typedef struct {
    const TcxRun *run;
    const TcxFusion *fusion;
    const char **starts; /* as the fusion lists its tensors */
    double *seconds;
} Team;

static void find_piece(const Team *team, gint64 piece, const char **tensors)
{
    const TcxFusion *fusion = team->fusion;
    const TcxProblem *problem = team->run->executable->plan->problem;

    memcpy(tensors, team->starts, fusion->n_tensors * sizeof *tensors);
    for (int cut = fusion->n_cuts; cut-- > 0;) {
        const gint64 count =
            problem->indices[fusion->cuts[cut].index].size / fusion->cuts[cut].chunk;

        for (int i = 0; i < fusion->n_tensors; i++)
            tensors[i] += piece % count * fusion->jumps[i * fusion->n_cuts + cut];
        piece /= count;
    }
}

/* A thread's workspace has two pieces, which the steps write in turn, then the piece's tensors, and
 * then the kernels' own. */
static void run_piece(gint64 piece, int thread, gpointer data)
{
    const Team *team = data;
    const TcxFusion *fusion = team->fusion;
    const TcxExecutable *executable = team->run->executable;
    char *own = team->run->workspace + thread * fusion->thread_bytes;
    const char **tensors = (const char **)(own + 2 * fusion->piece_bytes);
    char *workspace = (char *)tensors + tcx_fusion_table_bytes(fusion);
    const char *carried = NULL;
    double mark = tcx_run_clock();

    find_piece(team, piece, tensors);
    for (int k = fusion->first; k <= fusion->last; k++) {
        const TcxList operands = tcx_plan_step(executable->plan, k)->operands;
        char *result =
            k == fusion->last ? (char *)tensors[operands.n] : own + k % 2 * fusion->piece_bytes;

        if (carried)
            tensors[tcx_list_find(operands, executable->plan->problem->n_inputs + k - 1)] = carried;
        executable->ops->execute(executable->kernels[k], (const void **)tensors, result, workspace);
        carried = result;
        tensors += operands.n;
        if (thread == 0) {
            const double end = tcx_run_clock();

            team->seconds[k] += end - mark;
            mark = end;
        }
    }
}

void tcx_fused_run(TcxRun *run, const TcxFusion *fusion, double *seconds)
{
    const double start = tcx_run_clock();
    g_autofree const char **starts = g_new0(const char *, fusion->n_tensors);
    double spent = 0;

    for (int k = fusion->first, count = 0; k <= fusion->last; k++) {
        const int n_operands = tcx_plan_step(run->executable->plan, k)->operands.n;

        memcpy(starts + count, tcx_run_operands(run, k), n_operands * sizeof *starts);
        count += n_operands;
    }
    starts[fusion->n_tensors - 1] = tcx_run_result(run, fusion->last);
    tcx_openmp_for(fusion->n_pieces, run->executable->config.options.threads, run_piece,
                   &(Team){run, fusion, starts, seconds});

    const double all = tcx_run_clock() - start;

    for (int k = fusion->first; k <= fusion->last; k++)
        spent += seconds[k];
    for (int k = fusion->first; spent > 0 && k <= fusion->last; k++)
        seconds[k] *= all / spent;
}
