/* The vector width and tile of AVX-512, on vectors that the compiler lowers for any processor. */
#define VECTOR_BYTES 64
#define TILE_ROWS 8
#define TILE_VECTORS 3
#define VECTOR_FMA(a, b, c) ((a) * (b) + (c))
#define VECTOR_SQRT(a)                                                                             \
    __extension__({                                                                                \
        vec roots = (a);                                                                           \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            roots[lane] = (real)sqrt(roots[lane]);                                                 \
        roots;                                                                                     \
    })

#include "kernels/body.h"
