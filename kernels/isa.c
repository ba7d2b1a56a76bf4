#include "kernels/isa.h"

const char *const tcx_isa_names[] = {"portable", "sse2", "avx2", "avx512", "neon", NULL};

gboolean tcx_isa_is_supported(TcxIsa isa)
{
    switch (isa) {
    case TCX_ISA_PORTABLE:
#ifdef __x86_64__
    case TCX_ISA_SSE2:
#elif defined(__aarch64__)
    case TCX_ISA_NEON:
#endif
        return TRUE;
#ifdef __x86_64__
    case TCX_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case TCX_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("fma");
#endif
    default:
        return FALSE;
    }
}

TcxIsa tcx_isa_best(void)
{
    TcxIsa isa = TCX_N_ISAS - 1;

    while (!tcx_isa_is_supported(isa))
        isa--;
    return isa;
}

TcxIsa tcx_isa_narrower(TcxIsa isa)
{
    return isa == TCX_ISA_AVX512 || isa == TCX_ISA_AVX2 ? isa - 1 : TCX_ISA_PORTABLE;
}
