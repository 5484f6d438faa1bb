#include "kernels/kernels.h"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

#define VECTOR_BYTES 16
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define VECTOR_FMA(a, b, c) ((a) * (b) + (c))
#define VECTOR_SQRT(a) (vec) BY_PRECISION(wasm_f64x2_sqrt, wasm_f32x4_sqrt)((v128_t)(a))

#include "kernels/body.h"
#endif
