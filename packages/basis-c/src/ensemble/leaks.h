#ifndef BASIS_ENSEMBLE_LEAKS_H
#define BASIS_ENSEMBLE_LEAKS_H

#include "response/report.h"
#include "training/training_set.h"

/* Notes each column that alone predicts the set's output `r`, or its classes, almost perfectly. */
void note_leaks(job *work, const training_set *w, size_t r, fit_report *report);

#endif
