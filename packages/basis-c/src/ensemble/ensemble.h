/* The default model: trend and effects, interactions and thresholds, weighed on held-out rows. */
#ifndef BASIS_ENSEMBLE_ENSEMBLE_H
#define BASIS_ENSEMBLE_ENSEMBLE_H

#include "members/profile.h"
#include "members/response.h"

/* Fills a zeroed sum and response, which the caller frees even after a failure, and the errors of a
 * new profile. Returns the landmarks of the first kernel that it tried, or 0. */
size_t ensemble_fit(job *work, const dataset *rows, const settings *set, member_sum *sum,
                    response *after, profile *training);

#endif
