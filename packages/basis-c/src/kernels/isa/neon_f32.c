#define REAL_BITS 32
#define KERNEL_TABLE NEON_F32
#include "kernels/isa/neon.h"
