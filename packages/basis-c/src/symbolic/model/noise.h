/* How a formula's errors grow with its value f. Their variance is taken to be proportional to
 *
 *     v(f) = (f² + floor²)^power,
 *
 * which is absolute with a power of 0, relative above the floor with 1, and like that of counts
 * with ½. A row's deviance is d = 2·∫ (y − t)/v(t) dt from f to y, which is nearly error²/v when
 * that is small. Least squares with weights 1/v(f) minimises it, and estimates the mean.
 *
 * With g the geometric mean of v(y), the mean of g·d is the variance of absolute errors that would
 * be as likely (Nelder and Pregibon's extended quasi-likelihood). So it compares formulas whatever
 * their noise, and for a power of 0 it is the MSE.
 */
#ifndef BASIS_SYMBOLIC_MODEL_NOISE_H
#define BASIS_SYMBOLIC_MODEL_NOISE_H

#include <math.h>
#include <stddef.h>

/* Values are divided by `unit`, so that no square overflows. */
typedef struct fitted_rows {
    const double *targets, *values, *weights;
    size_t count;
    double unit;
} fitted_rows;

typedef struct noise_model {
    double power, floor;
    double charge;     /* the factor by which its two parameters make a loss dearer */
    double normaliser; /* g times the charge */
} noise_model;

#define ABSOLUTE_NOISE ((noise_model){0, 0, 1, 1})

/* Weights that leave a smaller share of the rows, by Kish's formula, are taken to state the errors'
 * sizes. Weights of 1/y² leave far fewer, and counts of repeats more. */
#define LEAST_EFFECTIVE_SHARE 0.25

/* d, for a target y and a value f in the unit. */
double noise_deviance(double power, double floor, double y, double f);
/* The likeliest; absolute under such weights. A power of 1 must lose `doubt` times less than ½. */
noise_model noise_fit(const fitted_rows *rows, double doubt);
/* The same model, with the g of other rows. */
noise_model noise_on(noise_model model, const fitted_rows *rows);
/* The weighted mean of g·d, in the unit squared. */
double noise_loss(noise_model model, const fitted_rows *rows);
/* The least that a constant loses with absolute errors, or with errors relative to the targets
 * themselves: the yardstick for whether a loss is only rounding. It reads no values. */
double noise_baseline(const fitted_rows *rows);

/* g/v, for a value in the unit. */
static inline double noise_weight(noise_model model, double value) {
    double square = value * value + model.floor * model.floor;
    return model.power == 0 ? 1 : model.normaliser / (model.power == 1 ? square : sqrt(square));
}

#endif
