/* Scalar micro-kernels for any processor. The build keeps the compiler from vectorising them. */

#define MICRO_TABLE tcx_micro_portable

/* 12 sums, 2 columns, a row and a product fill the 16 registers of the smallest register files. */
#define TILE_ROWS 6
#define TILE_VECTORS 2

#include "kernels/cpu/micro.inc"
