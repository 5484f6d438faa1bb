#define REAL_BITS 32
#define KERNEL_TABLE AVX2_F32
#include "kernels/isa/avx2.h"
