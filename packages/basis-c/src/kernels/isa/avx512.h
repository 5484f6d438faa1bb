#include "kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

/* These versions of Clang count the 512-bit registers as a feature of their own. */
#if !defined(__apple_build_version__) && __clang_major__ >= 18 && __clang_major__ < 22
#define KERNEL_TARGET "avx512f,avx512dq,evex512,avx2,fma"
#else
#define KERNEL_TARGET "avx512f,avx512dq,avx2,fma"
#endif
#define VECTOR_BYTES 64
#define TILE_ROWS 8
#define TILE_VECTORS 3
#define VECTOR_FMA BY_PRECISION(_mm512_fmadd_pd, _mm512_fmadd_ps)
#define VECTOR_SQRT BY_PRECISION(_mm512_sqrt_pd, _mm512_sqrt_ps)
#define VECTOR_MIN BY_PRECISION(_mm512_min_pd, _mm512_min_ps)
#define VECTOR_MAX BY_PRECISION(_mm512_max_pd, _mm512_max_ps)

#include "kernels/body.h"
#endif
