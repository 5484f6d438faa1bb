/* From a classifier's probabilities to a label, or to a set of them. */
#ifndef BASIS_MODEL_DECISIONS_H
#define BASIS_MODEL_DECISIONS_H

#include "model/model.h"

/* Fails if the parameter `threshold` does not suit such a model. */
bool threshold_check(job *work, const settings *given, size_t classes, bool ensemble);

/* Above this probability, the second of two classes is predicted. NAN if it is the likeliest class
 * that is. */
static inline double model_threshold(const basis_model *model) {
    const settings *given = &model->given.given;
    return threshold_is_tuned(given) ? model->after.tuned_threshold
                                     : given->values[PARAM_THRESHOLD];
}

/* The position of the class that is predicted for a row's scores. */
size_t predicted_class(const basis_model *model, const double *scores);

/* basis.h describes the result. */
void model_predict_set(job *work, const basis_model *model, const basis_matrix *x, double coverage,
                       uint8_t *result);

#endif
