/* Fits trend and effects, with a learnt variance for each part of each term. */
#ifndef BASIS_LEARNERS_EFFECTS_ADDITIVE_H
#define BASIS_LEARNERS_EFFECTS_ADDITIVE_H

#include "learners/effects/design.h"
#include "validation/folds.h"

/* The caller provides the arrays. */
typedef struct additive_fit {
    dense held_out; /* each row's scores from the folds that lack it; in-sample without folds */
    double *importances;   /* per term: its variance over the rows */
    double *evidence;      /* per term: that variance in units of what noise alone would give */
    double tuned;          /* the effective number of variances that were learnt from all rows */
    effect *errors;        /* per term: each slot's value gets its posterior standard deviation */
    const int *directions; /* per term: 1 or −1 makes its curve monotone */
} additive_fit;

/* Fills the values and the constant of `sum`, on which the design was made. Several classes are
 * fitted by least squares on their indicators. `slope_priors` is NULL to learn the variances, or
 * else fixes each term's slope's, relative to the noise, and switches the curves off. */
void additive_solve(job *work, const design *d, const folded_targets *on,
                    const double *slope_priors, effect_sum *sum, additive_fit *fit);

/* Several classes are fitted by least squares on their indicators. */
static inline const loss_kind *additive_loss(const folded_targets *on) {
    return on->loss->link == LINK_SOFTMAX ? &SQUARED_LOSS : on->loss;
}

#endif
