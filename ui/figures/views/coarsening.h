/* A graph with its nodes merged in pairs, and the way back from a layout of that one. Both take
 * time in step with the graph, which a layout by forces does not. */
#pragma once

#include "engine/base/list.h"
#include "ui/figures/scene.h"

/* Links are pairs of nodes. */
typedef struct {
    int n_nodes; /* at most about three quarters of the fine graph's */
    GArray *links;
    int *parents; /* by node of the fine graph */
} TcxCoarsening;

TcxCoarsening tcx_coarsen(int n_nodes, TcxList links);
void tcx_coarsening_clear(TcxCoarsening *coarse);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxCoarsening, tcx_coarsening_clear)

/* Places the fine graph's nodes at their parents, and lets its links even them out. */
void tcx_coarsening_refine(const TcxCoarsening *coarse, const TcxPoint *coarse_points, int n_nodes,
                           TcxList links, TcxPoint *points);

/* `otherwise` if there are no links, or none has a length. */
double tcx_links_mean_length(const TcxPoint *points, TcxList links, double otherwise);
