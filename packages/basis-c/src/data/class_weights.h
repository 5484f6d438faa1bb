/* A factor for each class of a set of rows, in scratch memory. */
#ifndef BASIS_DATA_CLASS_WEIGHTS_H
#define BASIS_DATA_CLASS_WEIGHTS_H

#include "base/order.h"
#include "data/dataset.h"

/* Gives every class that has rows the same total. `totals` replaces those of the rows, if known. */
double *balanced_weights(job *work, const dataset *rows, const double *totals);
/* From labels and their weights. Classes without an entry have 1. */
double *mapped_weights(job *work, const dataset *rows, const weighted_value *entries, size_t count);

#endif
