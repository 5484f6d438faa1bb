/* The effect of one column, or of two together, on the whole model's scores. basis.h defines it. */
#ifndef BASIS_MODEL_EFFECT_H
#define BASIS_MODEL_EFFECT_H

#include "model/model.h"

/* The cells that one column is given. */
typedef struct effect_axis {
    size_t column, count;
    double *cells, *shares; /* of the rows, which a point stands for */
    double period;          /* a cycle that is averaged over around each point, or 0 */
} effect_axis;

/* In scratch memory. Its points are each cell of the first axis with each of any second. Each
 * matrix has a row per point, and a column per score. */
typedef struct effect_grid {
    size_t axis_count;
    effect_axis axes[2];
    double *shares;
    dense values, lower, upper; /* the last two are empty for two columns, or without a profile */
} effect_grid;

/* Of one column, or of two different ones. `x` may be NULL. */
effect_grid model_effect(job *work, const basis_model *model, const size_t *columns, size_t count,
                         const basis_matrix *x);

#endif
