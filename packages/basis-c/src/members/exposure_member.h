/* The logarithm of one column, plus a constant. Under a log link, it makes predictions proportional
 * to that column. */
#ifndef BASIS_MEMBERS_EXPOSURE_MEMBER_H
#define BASIS_MEMBERS_EXPOSURE_MEMBER_H

#include "members/sum.h"

/* Fails unless the row's exposure is a number that is not negative. */
double exposure_at(job *work, const dataset *rows, size_t row, size_t column);

/* The rows whose exposure is above 0. Refuses any other that has a target above 0. */
dataset exposed_rows(job *work, const dataset *rows, size_t column);

member exposure_member_of(job *work, size_t column, double constant);

/* SIZE_MAX if the sum has no exposure. */
size_t sum_exposure_column(const member_sum *sum);

#endif
