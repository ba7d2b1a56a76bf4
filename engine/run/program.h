/* A plan lowered for one back end: a kernel for each step and a place for each tensor. Making one
 * touches no tensor memory, so the prediction and the run come from the same code. */
#pragma once

#include "engine/run/arena.h"
#include "engine/run/backends.h"
#include "engine/search/plan.h"

/* An upper bound on what the run holds: total = inputs + peak + workspace. */
typedef struct {
    TcxCount inputs;
    TcxCount peak; /* the arena of intermediates and the output */
    TcxCount workspace;
    TcxCount total;
} TcxBytes;

typedef struct {
    TcxPlan *plan;
    TcxConfig config;
    TcxBytes bytes;
    /* FALSE if a count is past what any machine could address. The rest is then not filled in, and
     * `bytes` is the cost model's. */
    gboolean addressable;
    TcxKernel **kernels;   /* by step */
    TcxArenaBlock *blocks; /* by step: its result, in bytes */
    gsize kernel_workspace;
} TcxProgram;

TcxProgram *tcx_program_new(TcxPlan *plan, const TcxConfig *config);
void tcx_program_free(TcxProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxProgram, tcx_program_free)

TcxBytes tcx_predict_bytes(TcxPlan *plan, const TcxConfig *config);

/* Fails with TCX_ERROR_CANNOT_RUN if the run needs more than `available` bytes. */
gboolean tcx_program_check_fit(const TcxProgram *program, guint64 available, GError **error);
