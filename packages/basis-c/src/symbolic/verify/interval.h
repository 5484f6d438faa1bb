/* Interval arithmetic without rounding modes, which WebAssembly lacks.
 *
 * Rounding to nearest is monotone, so the results at the ends enclose what float64 computes in
 * between. To enclose the exact result as well, an end that was rounded moves `outward` by an ulp.
 * An infinite end stands for "finite but unknown", so 0 × ∞ = 0.
 */
#ifndef BASIS_SYMBOLIC_VERIFY_INTERVAL_H
#define BASIS_SYMBOLIC_VERIFY_INTERVAL_H

#include <math.h>
#include <stdbool.h>

/* Twice the relative error allowed to libm, which is 4 ulps: once at an end, and once inside. */
#define LIBM_PADDING 0x1p-49

typedef struct interval {
    double low, high;
} interval;

#define WHOLE_LINE ((interval){-INFINITY, INFINITY})

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline interval interval_at(double value) {
    return (interval){value, value};
}

static inline interval interval_neg(interval a) {
    return (interval){-a.high, -a.low};
}

static inline interval interval_signed(interval a, double sign) {
    return sign < 0 ? interval_neg(a) : a;
}

static inline double interval_size(interval a) {
    return greater(-a.low, a.high);
}

static inline bool interval_within(interval a, interval limits) {
    return a.low >= limits.low && a.high <= limits.high;
}

static inline double interval_nearest(interval a, double value) {
    return greater(a.low, lesser(value, a.high));
}

/* Small enough that one less is exact. */
static inline bool is_whole_exponent(double value) {
    return fabs(value) < 0x1p52 && value == floor(value);
}

interval interval_hull(interval a, interval b);
interval interval_abs(interval a);
interval interval_add(interval a, interval b, bool outward);
interval interval_mul(interval a, interval b, bool outward);
interval interval_square(interval a, bool outward);
/* The ends of b have one sign. An end at zero is approached from above. */
interval interval_div(interval a, interval b, bool outward);
/* a / guarded_divisor(b, least) */
interval interval_guarded_div(interval a, interval b, double least, bool outward);
interval interval_sqrt(interval a, bool outward);

/* These enclose both the exact function and libm's. */
interval interval_log(interval a);
interval interval_exp(interval a);
/* a is not negative, unless b is one whole exponent. */
interval interval_pow(interval a, interval b);
interval interval_sin(interval a);
interval interval_cos(interval a);
interval interval_tanh(interval a);
/* The whole line if a may hold a pole. */
interval interval_tan(interval a);
interval interval_atan(interval a);
interval interval_erf(interval a);
interval interval_log10(interval a);

#endif
