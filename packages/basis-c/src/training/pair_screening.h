/* Finds the pairs of variables that explain what an additive model leaves. */
#ifndef BASIS_TRAINING_PAIR_SCREENING_H
#define BASIS_TRAINING_PAIR_SCREENING_H

#include "training/training_set.h"

/* Adds at most `most` pairs to the set's variables, and returns how many. `residuals` are weighted,
 * held out, and spoilt. `priorities` has one per variable: where they are too many to try every
 * pair, the highest are tried. One below 0 is never used. */
size_t add_pairs(job *work, training_set *w, dense residuals, const double *priorities,
                 size_t most);

/* Adds the time between each two dates that move together, as an order's and its delivery's do.
 * Their own curves could follow it only by being huge and cancelling. */
void add_lags(job *work, training_set *w);
bool is_lag(const variable *of, const schema *columns);

#endif
