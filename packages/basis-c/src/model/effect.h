/* One column's effect on the whole model's scores. basis.h defines it. */
#ifndef BASIS_MODEL_EFFECT_H
#define BASIS_MODEL_EFFECT_H

#include "model/model.h"

/* In scratch memory. Each matrix has a row per cell, and a column per score. */
typedef struct effect_curve {
    size_t count;
    double *cells, *shares;     /* of the rows, which a point stands for */
    dense values, lower, upper; /* the last two are empty without a profile */
} effect_curve;

/* `x` may be NULL. */
effect_curve model_effect(job *work, const basis_model *model, size_t column,
                          const basis_matrix *x);

#endif
