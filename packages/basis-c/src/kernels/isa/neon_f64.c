#define REAL_BITS 64
#define KERNEL_TABLE NEON_F64
#include "kernels/isa/neon.h"
