/* The two AVX-512 intrinsics that the kernels use, for a processor without them. The rest of their
 * vector code the compiler lowers by itself. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef long long __m512i __attribute__((vector_size(64)));

/* The real one faults on a place that is not aligned. */
static inline void _mm512_stream_si512(void *place, __m512i vector)
{
    if ((uintptr_t)place % sizeof vector != 0)
        abort();
    memcpy(place, &vector, sizeof vector);
}

static inline void _mm_sfence(void)
{
}
