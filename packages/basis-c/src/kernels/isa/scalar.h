#include "kernels/kernels.h"

#ifndef __wasm_simd128__
#define TILE_ROWS 4
#define TILE_VECTORS 4
#define VECTOR_FMA(a, b, c) ((a) * (b) + (c))
#define VECTOR_SQRT BY_PRECISION(sqrt, sqrtf)

#include "kernels/body.h"
#endif
