#include "kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL_TARGET "avx2,fma"
#define VECTOR_BYTES 32
#define TILE_ROWS 4
#define TILE_VECTORS 3
#define VECTOR_FMA BY_PRECISION(_mm256_fmadd_pd, _mm256_fmadd_ps)
#define VECTOR_SQRT BY_PRECISION(_mm256_sqrt_pd, _mm256_sqrt_ps)
#define VECTOR_MIN BY_PRECISION(_mm256_min_pd, _mm256_min_ps)
#define VECTOR_MAX BY_PRECISION(_mm256_max_pd, _mm256_max_ps)

#include "kernels/body.h"
#endif
