/* The innermost code, compiled once for each instruction set and element type from micro.inc. */
#pragma once

#include "kernels/cpu/axes.h"

/* The most positions that the loop kernels take at once: a few such lines stay in L1. */
#define TCX_LINE 256

/* A block of one operand: element (i, k) is data[kept.at[i] + summed.at[k]]. */
typedef struct {
    const void *data;
    TcxOffsets kept;
    TcxOffsets summed;
} TcxBlockView;

/* The element-wise product of several operands over one block. */
typedef struct {
    TcxBlockView *views;
    int n_views;
    gint64 n_kept;
    gint64 n_summed;
} TcxBlock;

/* Where the product of two packed blocks goes. */
typedef struct {
    void *data;
    TcxOffsets rows;
    TcxOffsets columns;
    gint64 n_rows;
    gint64 n_columns;
    gboolean accumulate;
} TcxTarget;

/* Evenly spaced elements. */
typedef struct {
    void *data;
    gint64 stride;
} TcxLine;

typedef struct {
    int parts;     /* real numbers in an element; a packed column takes this many elements' room */
    int lanes;     /* real numbers in a vector */
    int tile_rows; /* the tile of the result that is held in registers */
    int tile_columns;
    gint64 block_rows;    /* the most that is packed at once */
    gint64 block_columns; /* a multiple of tile_columns */
    gint64 block_depth;

    /* Lay a block out in panels, one tile wide and padded with zeros. */
    void (*pack_rows)(const TcxBlock *block, void *packed);
    void (*pack_columns)(const TcxBlock *block, void *packed);
    void (*multiply)(const void *rows, const void *columns, gint64 depth, const TcxTarget *target);

    /* Add to totals[i] the sum over k of a block of at most TCX_LINE by TCX_LINE, with vectors
     * running along i or along k. A complex total is two doubles. */
    void (*sum_along_kept)(const TcxBlock *block, double *totals);
    void (*sum_along_summed)(const TcxBlock *block, double *totals);
    /* To the target's rows. */
    void (*store)(const double *totals, const TcxTarget *target);
    /* out = a + sign * b, where out may be either of them */
    void (*combine)(TcxLine out, TcxLine a, int sign, TcxLine b, gint64 count);
} TcxMicro;

/* Each is indexed by TcxDtype. The x86 tables exist on x86-64 only. */
extern const TcxMicro *const tcx_micro_portable[];
extern const TcxMicro *const tcx_micro_sse2[];
extern const TcxMicro *const tcx_micro_avx2[];
extern const TcxMicro *const tcx_micro_avx512[];
