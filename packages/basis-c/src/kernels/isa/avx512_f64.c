#define REAL_BITS 64
#define KERNEL_TABLE AVX512_F64
#include "kernels/isa/avx512.h"
