/* Micro-kernels for every 64-bit Arm. */

#define MICRO_TABLE tcx_micro_neon
#define VECTOR_BYTES 16

/* 24 sums, 3 vectors of columns and the rows in flight fill the 32 registers. */
#define TILE_ROWS 8
#define TILE_VECTORS 3

#include "kernels/cpu/micro.inc"
