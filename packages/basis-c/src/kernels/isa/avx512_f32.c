#define REAL_BITS 32
#define KERNEL_TABLE AVX512_F32
#include "kernels/isa/avx512.h"
