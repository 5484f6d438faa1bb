#define REAL_BITS 32
#define KERNEL_TABLE SIMD128_F32
#include "kernels/isa/simd128.h"
