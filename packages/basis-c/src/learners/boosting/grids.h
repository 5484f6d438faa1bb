#ifndef BASIS_LEARNERS_BOOSTING_GRIDS_H
#define BASIS_LEARNERS_BOOSTING_GRIDS_H

#include "learners/boosting/boosting.h"

/* In scratch memory. */
binned_inputs bin_points(job *work, dense points);

#endif
