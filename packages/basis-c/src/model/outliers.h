/* A blend hides a row only among rows like it. A cell that lies far from all others would show
 * through, so it must go before a checkpoint is blended. */
#ifndef BASIS_MODEL_OUTLIERS_H
#define BASIS_MODEL_OUTLIERS_H

#include "data/digest.h"

typedef struct cell_bounds {
    double low, high;
} cell_bounds;

/* In a digest that is still being made, drops each row with an outlying y, and moves each outlying
 * cell of X in among the others. Rows that are blends already stay as they are.
 *
 * Returns bounds for the blends, per column of X and then of y, in scratch memory. Each lies
 * between the two outermost rows, so that a blend which is held there does not get either's cell.
 */
cell_bounds *remove_outliers(job *work, digest *all);

#endif
