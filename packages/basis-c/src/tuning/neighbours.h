#ifndef BASIS_TUNING_NEIGHBOURS_H
#define BASIS_TUNING_NEIGHBOURS_H

#include "linalg/dense.h"

/* Reorders `count` row numbers so that each of `blocks` part_start runs holds nearby points. */
void group_neighbours(job *work, dense points, size_t *order, size_t count, size_t blocks);

#endif
