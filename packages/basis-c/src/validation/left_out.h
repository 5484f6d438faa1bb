/* A ridge fit's errors on a sample, with each row or its group left out, and the alpha that they
 * choose. */
#ifndef BASIS_VALIDATION_LEFT_OUT_H
#define BASIS_VALIDATION_LEFT_OUT_H

#include "solvers/ridge_system.h"
#include "validation/sample.h"

/* Summarises the rows, and leaves the system factored at the best alpha near `start` on the
 * sample's held-out rows. An informed start is left only on clear evidence. This sets the map's
 * jitter. The caller frees the summary. */
ridge_system choose_alpha(job *work, feature_map *map, const dataset *rows, const sample *drawn,
                          double start, bool informed, summary *sums);

/* Errors that stand for those on new rows, with the share of the table behind each. With fewer than
 * MIN_ROWS_TO_JUDGE rows they are in-sample errors. */
typedef struct validation {
    dataset rows;
    dense errors;
    const double *shares;

    double mean_square; /* over rows, each output relative to its spread */
} validation;

/* `rows` are those in the system. `fitted_unknowns` is the number that the map has learnt from the
 * seen rows. This may refactor the system. In scratch memory. */
validation validate(job *work, ridge_system *system, const dataset *rows, const sample *drawn,
                    double fitted_unknowns);

#endif
