/* The instruction sets that there are micro-kernels for, and which of them this processor has. */
#pragma once

#include <glib.h>

/* For each kind of processor, slowest first. */
typedef enum {
    TCX_ISA_PORTABLE,
    TCX_ISA_SSE2,
    TCX_ISA_AVX2,
    TCX_ISA_AVX512,
    TCX_ISA_NEON,
    TCX_N_ISAS,
} TcxIsa;

/* By TcxIsa, ending in NULL. */
extern const char *const tcx_isa_names[];

gboolean tcx_isa_is_supported(TcxIsa isa);
TcxIsa tcx_isa_best(void);

/* The next narrower vectors of the same processor, or else portable code. */
TcxIsa tcx_isa_narrower(TcxIsa isa);
