/* The logarithm of one column, plus a constant. Under a log link, it makes predictions proportional
 * to that column. */
#ifndef BASIS_MEMBERS_EXPOSURE_MEMBER_H
#define BASIS_MEMBERS_EXPOSURE_MEMBER_H

#include "members/member.h"

/* Fails unless the row's exposure is a number that is not negative. */
double exposure_at(job *work, const dataset *rows, size_t row, size_t column);

member exposure_member_of(job *work, size_t column, double constant);

#endif
