#define REAL_BITS 64
#define KERNEL_TABLE AVX2_F64
#include "kernels/isa/avx2.h"
