/* Which part of a step, or of one of its tensors, each rank has. No MPI is needed to know that. */
#pragma once

#include "kernels/cpu/axes.h"
#include "kernels/cpu/micro.h"

/* A number of ranks up to this has at most TCX_MAX_CUTS prime factors. */
#define TCX_MAX_RANKS 8191
#define TCX_MAX_CUTS 12

#define TCX_NO_INDEX (-1)

/* Narrows the range of an index to piece number rank / period % ways. With TCX_NO_INDEX, piece 0 is
 * everything and the others are nothing. */
typedef struct {
    int index;
    int ways;
    int period;
} TcxCut;

/* Each cut narrows what the ones before it left. Rank 0 gets the largest box. */
typedef struct {
    int n;
    TcxCut cuts[TCX_MAX_CUTS];
} TcxGrid;

/* A range of each of a step's indices. A rank stores a tensor's box densely, with the indices in
 * the order of the step's strides. */
typedef struct {
    gboolean absent;
    gint64 begin[TCX_STEP_MAX_INDICES];
    gint64 sizes[TCX_STEP_MAX_INDICES];
} TcxBox;

/* Adds a cut for each prime factor of `ways`, on whichever of `indices` is then the longest. The
 * pieces are numbered by rank / period % ways. */
void tcx_grid_spread(TcxGrid *grid, const TcxStep *step, guint64 indices, int ways, int period);

void tcx_grid_box(const TcxGrid *grid, const TcxStep *step, int rank, TcxBox *box);

void tcx_box_cut(TcxBox *box, int index, gint64 piece, gint64 ways);
void tcx_box_intersect(TcxBox *box, const TcxBox *other, const TcxStep *step, guint64 indices);
gint64 tcx_box_elements(const TcxBox *box, const TcxStep *step, guint64 indices);

/* Walks the elements of a box within an array, in the order of the array's memory. */
typedef struct {
    TcxAxes axes;
    gint64 origin;
} TcxWalk;

/* The array is the tensor's box `within`, or if that is NULL the whole tensor. `box` must not be
 * empty. */
void tcx_walk_init(TcxWalk *walk, const TcxStep *step, int tensor, const TcxBox *box,
                   const TcxBox *within);
void tcx_walk_clear(TcxWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxWalk, tcx_walk_clear)

/* Elements at even distances in the array. */
typedef struct {
    gint64 offset;
    gint64 stride;
    gint64 count;
} TcxStretch;

/* The longest stretch that starts at the box's element number `position`. */
TcxStretch tcx_walk_at(const TcxWalk *walk, gint64 position);
