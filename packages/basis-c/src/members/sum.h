/* A model's scores: intercepts + confidence × Σ share × member.
 *
 * A member's share comes from its horizon. Confidence is 1/√(1 + πv/8) for the variance v that
 * unfamiliar cells add, which is what averaging a logistic curve over that variance does to its
 * argument (MacKay, 1992). Only a classifier has such variances here. A regressor's are in its
 * error model, where they widen the intervals.
 */
#ifndef BASIS_MEMBERS_SUM_H
#define BASIS_MEMBERS_SUM_H

#include "members/column_variance.h"
#include "members/member.h"

typedef struct member_sum {
    size_t count;
    member *members;
    double *intercepts; /* per output; NULL for none */
    column_variances variances;
} member_sum;

/* Takes over the member, unless it has no kind, and frees it after a failure. */
void sum_append(job *work, member_sum *sum, member *part);
void sum_free(member_sum *sum);

size_t sum_width(const member_sum *sum);
/* The landmarks or units of all members. */
size_t sum_units(const member_sum *sum);
double sum_row_flops(const member_sum *sum);

/* The scores of every row, in parallel and in scratch memory. */
dense sum_all_scores(job *work, const member_sum *sum, const dataset *rows, size_t outputs);

/* These take and give what member_kind's do, for all outputs, and overwrite their results. */
void sum_scores(job *work, const member_sum *sum, const dataset *rows, size_t first, dense scores);
void sum_derivatives(job *work, const member_sum *sum, const dataset *rows, size_t first,
                     size_t outputs, dense derivatives);
void sum_features(job *work, const member_sum *sum, const dataset *rows, size_t first, dense out);
/* `bases` gets what is left of each row's scores: the members' at the typical row, but with the
 * row's own shares and confidence. */
void sum_contributions(job *work, const member_sum *sum, const dataset *rows, size_t first,
                       const dataset *typical, dense contributions, dense bases);
/* The last row is the intercepts. */
void sum_coefficients(job *work, const member_sum *sum, dense out);

#endif
