/* The coverages and levels that a caller asks of any model. */
#ifndef BASIS_DATA_PROBABILITIES_H
#define BASIS_DATA_PROBABILITIES_H

#include "base/job.h"

/* Fails unless there are some, increasing and between 0 and 1, which `with_ends` allows too. */
void check_probabilities(job *work, const char *name, const double *values, size_t count,
                         bool with_ends);

#endif
