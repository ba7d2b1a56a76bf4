/* Where the states of a large-graph view lie. Layers run to the right from x = 0, and the lane
 * along y = 0.
 */
#pragma once

#include "ui/figures/views/graph-contents.h"

typedef struct {
    int first; /* among the sorted states */
    int count; /* those in the lane are not among them */
    int columns;
    int total;
} TcxLargeGraphLayer;

#define TCX_IN_LANE (-1)

typedef struct {
    TcxPoint cell;
    double lane;   /* half its height */
    double width;  /* of a layer */
    double stride; /* from one layer to the next */
    TcxRect bounds;
    GArray *layers; /* of TcxLargeGraphLayer */
    GArray *sorted; /* the states by layer, and then by shade */
    int *layer_of;  /* by state; -1 if it is not shown */
    int *rank_of;   /* within its layer, or TCX_IN_LANE */
} TcxLargeGraphLayout;

void tcx_large_graph_layout_init(TcxLargeGraphLayout *layout, const TcxGraphContents *contents,
                                 TcxPoint cell);
void tcx_large_graph_layout_clear(TcxLargeGraphLayout *layout);

static inline const TcxLargeGraphLayer *tcx_large_graph_layer(const TcxLargeGraphLayout *layout,
                                                              int layer)
{
    return &g_array_index(layout->layers, TcxLargeGraphLayer, layer);
}

/* Rows are numbered from the top of the page down, and row 0 lies just under the lane. This is the
 * rank of a row's first state, which may be past the last. */
static inline int tcx_large_graph_row_start(const TcxLargeGraphLayer *layer, int row)
{
    return layer->columns * (row < 0 ? -2 * row - 2 : 2 * row + 1);
}

static inline int tcx_large_graph_state(const TcxLargeGraphLayout *layout,
                                        const TcxLargeGraphLayer *layer, int rank)
{
    return g_array_index(layout->sorted, int, layer->first + rank);
}

/* The row at a height, or the nearer one if that is in the lane. */
int tcx_large_graph_row_at(const TcxLargeGraphLayout *layout, double y);

TcxRect tcx_large_graph_cell(const TcxLargeGraphLayout *layout, int layer, int row, int column);

/* Of a state that is shown. One in the lane is in the middle of its layer. */
TcxRect tcx_large_graph_cell_of(const TcxLargeGraphLayout *layout, int state);

/* The state of a block at a point, or -1. */
int tcx_large_graph_state_at(const TcxLargeGraphLayout *layout, TcxPoint point);
