#define REAL_BITS 64
#define KERNEL_TABLE SIMD128_F64
#include "kernels/isa/simd128.h"
