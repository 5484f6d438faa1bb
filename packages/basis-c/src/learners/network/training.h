/* Fits Σ c·tanh(b + w·x) + a, for one output, so that it is monotone in some inputs. */
#ifndef BASIS_LEARNERS_NETWORK_TRAINING_H
#define BASIS_LEARNERS_NETWORK_TRAINING_H

#include "validation/folds.h"

enum { NETWORK_UNITS = 16 };

typedef struct network_problem {
    const folded_targets *on;
    dense inputs;          /* standardised */
    const int *directions; /* per input: 1, −1, or 0 for a free one */
    dense offsets;         /* every row's score so far */
    double noise;          /* the root mean square of the loss's slope that no model would remove */
} network_problem;

/* One network lacks each validated fold, whose scores it writes, and one more has all the rows.
 * Each fills NETWORK_UNITS rows of `units`, with w and then b, and as many `coefficients`. Their
 * mean is the result: the coefficients are already divided, and the mean of a is returned. */
double monotone_network_solve(job *work, const network_problem *problem, dense units,
                              double *coefficients, double *held_out);

#endif
