#define REAL_BITS 32
#define KERNEL_TABLE SCALAR_F32
#include "wide_tiles.h"
