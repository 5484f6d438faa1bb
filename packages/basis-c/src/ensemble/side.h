/* What is fitted for one side of a horizon, or for all rows where there is no horizon. */
#ifndef BASIS_ENSEMBLE_SIDE_H
#define BASIS_ENSEMBLE_SIDE_H

#include "ensemble/weighing.h"

/* In scratch memory, but for the members. Free it with side_free even after a failure. */
typedef struct fitted_side {
    training_set set;
    stacked fitted;
    member_sum members;
    main_kernel kernel;
    /* Per validated row of a forecast, and otherwise NULL: its score as it was forecast from some
     * earlier time, and the mean size of the error that the wait adds, relative to the row's mean
     * if `relative` is set. */
    double *forecasts, *error_sizes;
    bool relative;
} fitted_side;

static inline void side_free(fitted_side *side) {
    stacked_free(&side->fitted);
    sum_free(&side->members);
}

#endif
