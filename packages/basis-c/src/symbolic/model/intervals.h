/* Where a new target may lie, given a tree's noise and the uncertainty of its constants.
 *
 * With t Student's quantile, the noise alone reaches the two targets whose deviance from the value
 * f is t²·φ. That is f ± t·√φ for absolute errors, and further above than below for relative ones.
 * The constants move f with a variance of s²·gᵀ(JᵀJ)⁻¹g, where g has f's derivatives by them (the
 * delta method). On each side the two distances add in squares. For absolute errors this is the
 * textbook interval of nonlinear regression. */
#ifndef BASIS_SYMBOLIC_MODEL_INTERVALS_H
#define BASIS_SYMBOLIC_MODEL_INTERVALS_H

#include "symbolic/model/sym_model.h"

/* Files keep the numbers in this order. Values are in UNIT, and each constant in its own size. */
enum {
    UNCERTAINTY_UNIT,
    UNCERTAINTY_POWER, /* this and the floor are those of noise.h */
    UNCERTAINTY_FLOOR,
    UNCERTAINTY_DISPERSION, /* φ */
    UNCERTAINTY_FREEDOM,    /* the degrees of t */
    UNCERTAINTY_VARIANCE,   /* s² */
    UNCERTAINTY_FACTOR      /* then the rows of JᵀJ's lower Cholesky factor, by the nodes' order */
};

typedef struct uncertainty {
    size_t count;
    double values[];
} uncertainty;

/* Zeroed, for this formula's fitted constants. Release it with memory_free. */
uncertainty *uncertainty_new(job *work, const tree_formula *formula);
/* NULL for NULL. */
uncertainty *uncertainty_copy(job *work, const uncertainty *source);

static inline double size_of_constant(double constant) {
    return constant == 0 ? 1 : fabs(constant);
}

/* As basis_sym_predict_interval, for an X of complete numbers. */
void sym_predict_interval(job *work, const basis_sym_model *model, const basis_matrix *x,
                          const double *coverages, size_t count, double *result);

#endif
