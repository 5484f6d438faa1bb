/* The straight part of a curve. It goes on beyond the data, and under a regressor it is taken out
 * of what the other members are fitted to, since they would level off at the data's edge. */
#ifndef BASIS_LEARNERS_EFFECTS_TRENDS_H
#define BASIS_LEARNERS_EFFECTS_TRENDS_H

#include "learners/effects/additive.h"
#include "training/training_set.h"

/* Gives a trend to each fitted curve that is straight, and too steep for chance. */
void find_trends(job *work, const training_set *w, const design *d, const additive_fit *fit,
                 effect_sum *sum);

/* Adds the lines of the terms that have a trend, at a row within their knots. */
void add_lines(const effect_sum *sum, const dataset *rows, size_t row, double *scores);

/* Multiplies the curves by `own`, and the trends by `steepness`. With `lined`, only what a curve
 * has beyond its line is multiplied. */
void weigh_curves(effect_sum *sum, double own, double steepness, bool lined, const int *directions);

/* The last word on the constrained columns: rounding can turn a trend, or a curve's end.
 * `directions` may be NULL. */
void keep_monotone(job *work, const int *directions, effect_sum *sum);

#endif
