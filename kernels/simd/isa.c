#include "kernels/simd/isa.h"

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

const TcxMicro *tcx_isa_micro(TcxIsa isa, TcxDtype dtype)
{
    static const TcxMicro *const *const tables[TCX_N_ISAS] = {
        [TCX_ISA_PORTABLE] = tcx_micro_portable,
#ifdef __x86_64__
        [TCX_ISA_SSE2] = tcx_micro_sse2,
        [TCX_ISA_AVX2] = tcx_micro_avx2,
        [TCX_ISA_AVX512] = tcx_micro_avx512,
#elif defined(__aarch64__)
        [TCX_ISA_NEON] = tcx_micro_neon,
#endif
    };

    return tables[isa][dtype];
}
