/* A classifier's classes and their weights. */
#ifndef BASIS_SYMBOLIC_PROBLEM_LABELS_H
#define BASIS_SYMBOLIC_PROBLEM_LABELS_H

#include "data/dataset.h"
#include "symbolic/model/settings.h"

/* Writes the classes in score order and returns their number, or 0 after a failure. The rows take
 * on the class weights, and lose those of weight zero. */
size_t labels_open(job *work, const entry *params, dataset *rows, double *classes);
/* `count` if the label is not there. */
size_t label_position(const double *classes, size_t count, double label);
/* The same for the classes of a fitted model. */
bool labels_reopen(job *work, const entry *params, dataset *rows, const double *classes,
                   size_t count);

#endif
