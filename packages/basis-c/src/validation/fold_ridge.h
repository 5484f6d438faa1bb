/* Ridge on any map, with an alpha and errors from cross-validation. */
#ifndef BASIS_VALIDATION_FOLD_RIDGE_H
#define BASIS_VALIDATION_FOLD_RIDGE_H

#include "solvers/readout.h"
#include "validation/plan.h"

typedef enum {
    ALPHA_FIXED,
    ALPHA_ESTIMATED, /* it is left only on clear evidence */
    ALPHA_GUESSED,   /* it follows any gain */
} alpha_start;

typedef struct fold_ridge {
    feature_map *map;    /* a fit or a new alpha sets the jitter of a derived whitening */
    const dataset *rows; /* in the order of the folds */
    const folds *split;
    double alpha;
    alpha_start start;
    bool float32;
    /* The rest may be NULL. Per validated fold: the same rows, with inputs that owe nothing to the
     * targets that this fold leaves out. */
    const dataset *fold_rows;
    const double *factors; /* per output: what puts its errors on the others' scale */
} fold_ridge;

/* Moves alpha while held-out rows gain, and returns it. Writes the validated rows' held-out scores.
 * Unless `layer` is NULL, it gets the fit on all rows, which needs a map that stores no whitening.
 */
double fold_ridge_solve(job *work, fold_ridge problem, readout *layer, dense held_out);

#endif
