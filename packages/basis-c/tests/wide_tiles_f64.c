#define REAL_BITS 64
#define KERNEL_TABLE SCALAR_F64
#include "wide_tiles.h"
