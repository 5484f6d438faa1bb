/* The features of an additive model, and their sums over rows.
 *
 * A term's features are functions of its slots, between which rows interpolate: a slope, cosines of
 * the knots' ranks, and a flag for gaps; or an indicator per level. Several features share each
 * prior variance.
 */
#ifndef BASIS_LEARNERS_EFFECTS_DESIGN_H
#define BASIS_LEARNERS_EFFECTS_DESIGN_H

#include "maps/effects.h"
#include "training/training_set.h"

/* The variances of one family are drawn towards each other. */
typedef enum {
    FAMILY_SLOPE,
    FAMILY_COARSE,
    FAMILY_FINE,
    FAMILY_LEVELS,
    FAMILY_PAIRS,
    FAMILIES
} prior_family;

typedef struct shared_prior {
    size_t term, first, count; /* features; or slots, in a sparse term */
    prior_family family;
} shared_prior;

typedef struct design_term {
    const effect *shape;
    uint32_t *slots;      /* per row */
    float *fractions;     /* per row; NULL if all are 0 */
    const float *factors; /* per row, for a slope by level, which is always sparse; or NULL */
    double *masses;       /* each slot's share of the weight */
    bool sparse;          /* too many levels for the Gram matrix */
    size_t first_slot, first_feature, features;
    dense basis; /* slots × features; empty for levels, whose basis is the identity */
} design_term;

/* All in scratch memory. Feature 0 and slot 0 are the intercept's. */
typedef struct design {
    size_t rows, count;
    design_term *terms;
    size_t features, dense_slots, slots; /* the sparse terms' slots come last */
    size_t prior_count;
    shared_prior *priors;
} design;

/* There is a variable for each term. */
design design_new(job *work, const effect_sum *shape, const training_variable *variables,
                  size_t rows, const double *weights);

/* ΦᵀWΦ over some rows, on and above the diagonal, by whichever of the next two costs less. */
void design_gram(job *work, const design *d, const double *weights, size_t first, size_t end,
                 dense gram);
void design_gram_by_pairs(job *work, const design *d, const double *weights, size_t first,
                          size_t end, dense gram);
void design_gram_by_tiles(job *work, const design *d, const double *weights, size_t first,
                          size_t end, dense gram);

/* For one output. by_slot += the sum of `by_row` in each slot of a term. */
void design_sum(const design_term *part, size_t rows, const double *by_row, double *by_slot);
/* The same for a term with levels, with each row counted by its factor squared. */
void design_sum_squares(const design_term *part, size_t rows, const double *by_row,
                        double *by_slot);
/* by_row += factor × the term with these values in its slots. */
void design_add_term(const design_term *part, size_t rows, const double *by_slot, double factor,
                     double *by_row);
/* Between the slots of the dense terms and their features: sums one way, coefficients the other. */
void design_to_features(const design *d, const double *by_slot, double *by_feature);
void design_to_slots(const design *d, const double *by_feature, double *by_slot);

#endif
