/* The schema's own encoder, whose inputs schema.h lists. An unknown level has each level's share in
 * place of its indicator, which for a linear model gives the mean of their effects. */
#ifndef BASIS_DATA_INDICATORS_H
#define BASIS_DATA_INDICATORS_H

#include "data/dataset.h"

/* In scratch memory. */
const row_encoder *indicator_encoder(job *work, const schema *table);

/* Turns derivatives with respect to one row's inputs into ones with respect to its columns.
 * Those of a category and of a gap are 0, and those of a time are per second. */
void indicators_pull_back(const dataset *rows, size_t row, const double *by_input,
                          double *by_column);

#endif
