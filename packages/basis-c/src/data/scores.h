/* How well any model predicts weighted rows. */
#ifndef BASIS_DATA_SCORES_H
#define BASIS_DATA_SCORES_H

#include "data/dataset.h"

/* Gives a row's predictions, or NULL once the job has failed. Rows are asked for in order. */
typedef const double *(*predictor)(job *work, const void *context, size_t row);

/* With `whole_labels`, a y that has a fraction is refused. Any other unknown label is a miss. */
double score_accuracy(job *work, const dataset *rows, bool whole_labels, predictor predict,
                      const void *context);
/* Averaged over the outputs. For a constant y, it is 1 if the predictions are exact, and else 0. */
double score_r_squared(job *work, const dataset *rows, predictor predict, const void *context);

#endif
