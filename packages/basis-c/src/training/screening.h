#ifndef BASIS_TRAINING_SCREENING_H
#define BASIS_TRAINING_SCREENING_H

#include "training/training_set.h"

/* With more variables than this, only those that stand out get curves and interactions. */
enum { MAX_STRONG_VARIABLES = 128 };

/* Marks as weak all but the variables whose own effect chance cannot explain. */
void screen_variables(job *work, training_set *w);

/* A new training set under the plain loss for its targets, with its variables screened. */
training_set training_set_screened(job *work, const settings *set, const dataset *rows,
                                   size_t first_output, size_t outputs, grouping together);

#endif
