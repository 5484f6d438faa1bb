/* The distribution of one output about its prediction m, row by row:
 *
 *     y = m + scale·√(s² + v)·Z.
 *
 * s is the usual size of an error there, and is the exponential of effects of the columns and of m.
 * v is the model's own variance, which is 0 among the training rows and grows away from them. Z has
 * the quantiles that held-out errors had at similar m, so it is skewed where they were.
 */
#ifndef BASIS_RESPONSE_ERROR_MODEL_H
#define BASIS_RESPONSE_ERROR_MODEL_H

#include "losses/link.h"
#include "maps/effects.h"
#include "members/sum.h"

/* Z's quantiles are kept at evenly spaced log odds, and are continued in a straight line. */
enum { ERROR_QUANTILES = 41 };
#define ERROR_LOG_ODDS_STEP 0.35

/* The variance from being unlike every landmark of one kernel, as a Gaussian process would have it:
 * amplitude·(usual² − κ²) for the largest kernel value κ, rising to at most `limit`. */
typedef struct kernel_variance {
    size_t member;
    double usual, amplitude, limit;
} kernel_variance;

typedef struct error_model {
    size_t output;
    horizon valid;
    double centre, scale;       /* m is seen as (m − centre)/scale */
    double low, high;           /* values that y piles up at, and does not pass */
    effect_sum log_scale;       /* a term whose column is past the last reads m */
    column_variances variances; /* in units of `scale`, or under a log link of the score */
    kernel_variance distant;    /* likewise; its limit is 0 if there is none */
    size_t anchors;
    double *means;     /* per anchor: an m, ascending */
    double *quantiles; /* anchors × ERROR_QUANTILES */
} error_model;

void error_model_free(error_model *of);

/* What the mean size of an error is, in standard deviations of a normal one. */
#define MEAN_ERROR_SIZE 0.7978845608028654

/* Each row's largest kernel value, or the `rank`-th largest. */
void nearest_kernel_values(job *work, const member *part, const dataset *rows, size_t first,
                           size_t count, size_t rank, double *likeness);

/* The nearest_kernel_values of some rows, which all outputs that share the kernel reuse. */
typedef struct nearest_landmarks {
    const member *of; /* NULL at first */
    double *likeness; /* per row */
} nearest_landmarks;

/* Adds the share of this error model's quantiles, at these log odds, to a row of `out` for each of
 * the predictions, which lie `step` apart. */
void error_model_add_quantiles(job *work, const error_model *of, const member_sum *sum,
                               link_kind link, const dataset *rows, size_t first,
                               const double *predictions, size_t step, const double *log_odds,
                               nearest_landmarks *nearest, dense out);

#endif
