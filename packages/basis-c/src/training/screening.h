#ifndef BASIS_TRAINING_SCREENING_H
#define BASIS_TRAINING_SCREENING_H

#include "training/training_set.h"

/* With more variables than this, only those that stand out get curves and interactions. */
enum { MAX_STRONG_VARIABLES = 128 };

/* Marks as weak all but the variables whose own effect chance cannot explain. */
void screen_variables(job *work, training_set *w);

#endif
