#include "kernels/kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define VECTOR_BYTES 16
#define TILE_ROWS 4
#define TILE_VECTORS 4
#define VECTOR_FMA(a, b, c) BY_PRECISION(vfmaq_f64(c, a, b), vfmaq_f32(c, a, b))
#define VECTOR_SQRT(a) BY_PRECISION(vsqrtq_f64(a), vsqrtq_f32(a))

#include "kernels/body.h"
#endif
