/* Where the states of an atlas lie. Layers run to the right from x = 0, and the lane along y = 0.
 */
#pragma once

#include "ui/views/graph-contents.h"

typedef struct {
    int first; /* among the sorted states */
    int count; /* those in the lane are not among them */
    int columns;
    int total;
} TcxAtlasLayer;

#define TCX_IN_LANE (-1)

typedef struct {
    TcxPoint cell;
    double lane;   /* half its height */
    double width;  /* of a layer */
    double stride; /* from one layer to the next */
    TcxRect bounds;
    GArray *layers; /* of TcxAtlasLayer */
    GArray *sorted; /* the states by layer, and then by shade */
    int *layer_of;  /* by state; -1 if it is not shown */
    int *rank_of;   /* within its layer, or TCX_IN_LANE */
} TcxAtlasLayout;

void tcx_atlas_layout_init(TcxAtlasLayout *layout, const TcxGraphContents *contents, TcxPoint cell);
void tcx_atlas_layout_clear(TcxAtlasLayout *layout);

static inline const TcxAtlasLayer *tcx_atlas_layer(const TcxAtlasLayout *layout, int layer)
{
    return &g_array_index(layout->layers, TcxAtlasLayer, layer);
}

/* Rows are numbered from the top of the page down, and row 0 lies just under the lane. This is the
 * rank of a row's first state, which may be past the last. */
static inline int tcx_atlas_row_start(const TcxAtlasLayer *layer, int row)
{
    return layer->columns * (row < 0 ? -2 * row - 2 : 2 * row + 1);
}

static inline int tcx_atlas_state(const TcxAtlasLayout *layout, const TcxAtlasLayer *layer,
                                  int rank)
{
    return g_array_index(layout->sorted, int, layer->first + rank);
}

/* The row at a height, or the nearer one if that is in the lane. */
int tcx_atlas_row_at(const TcxAtlasLayout *layout, double y);

TcxRect tcx_atlas_cell(const TcxAtlasLayout *layout, int layer, int row, int column);

/* Of a state that is shown. One in the lane is in the middle of its layer. */
TcxRect tcx_atlas_cell_of(const TcxAtlasLayout *layout, int state);

/* The state of a block at a point, or -1. */
int tcx_atlas_state_at(const TcxAtlasLayout *layout, TcxPoint point);
