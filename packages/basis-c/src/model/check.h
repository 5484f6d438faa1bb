/* How new rows differ from those that a model was fitted on. */
#ifndef BASIS_MODEL_CHECK_H
#define BASIS_MODEL_CHECK_H

#include "model/model.h"

typedef enum {
    CHANGE_GAPS,
    CHANGE_NEW_LEVELS,
    CHANGE_RANGE,
    CHANGE_DATES,
    CHANGE_SHIFT,
    CHANGE_KINDS
} change_kind;

typedef struct change {
    change_kind kind;
    size_t column;
    size_t count; /* the rows that show it; for a shift, the fewest that have moved */
    double usual; /* the share of such rows in training; NAN for a shift, or if it is not known */
} change;

/* In scratch memory, in the order of the columns. */
typedef struct changes {
    size_t rows, count;
    change *each;
} changes;

changes model_check(job *work, const basis_model *model, const basis_matrix *x);

#endif
