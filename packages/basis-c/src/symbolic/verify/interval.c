#include "symbolic/verify/interval.h"

#include <float.h>
#include <stdint.h>
#include <string.h>

#include "symbolic/model/tree.h"

#define TURN 6.283185307179586

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double next_up(double value) {
    if (value == 0 || value == INFINITY)
        return value == 0 ? DBL_TRUE_MIN : value;
    uint64_t bits = value > 0 ? bits_of(value) + 1 : bits_of(value) - 1;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static interval around(double value, bool exact) {
    return isnan(value) ? WHOLE_LINE
           : exact      ? interval_at(value)
                        : (interval){-next_up(-value), next_up(value)};
}

/* Knuth's two-sum tells which way the sum was rounded. */
static double sum_above(double a, double b, bool outward) {
    double sum = a + b, from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    return isnan(sum) ? INFINITY : outward && !(error <= 0) ? next_up(sum) : sum;
}

static int significant_bits(double value) {
    return 53 - __builtin_ctzll(bits_of(value) | UINT64_C(1) << 52);
}

static bool product_is_exact(double a, double b) {
    int first = significant_bits(a), second = significant_bits(b);
    return (first == 1 || second == 1 || first + second <= 53) && fabs(a * b) > DBL_MIN &&
           fabs(a * b) <= DBL_MAX;
}

/* A result that underflows keeps its sign. */
static interval signed_around(double value, bool exact) {
    if (value == 0 && !exact)
        return signbit(value) ? (interval){-DBL_TRUE_MIN, 0} : (interval){0, DBL_TRUE_MIN};
    return around(value, exact);
}

static interval product(double a, double b, bool outward) {
    return a == 0 || b == 0 ? interval_at(0)
                            : signed_around(a * b, !outward || product_is_exact(a, b));
}

static interval quotient(double a, double b, bool outward) {
    double value = a / b;
    return a == 0
               ? interval_at(0)
               : signed_around(value, !outward || (value * b == a && product_is_exact(value, b)));
}

static interval root(double a, bool outward) {
    double value = sqrt(a);
    return around(value,
                  !outward || a == 0 || (value * value == a && product_is_exact(value, value)));
}

interval interval_hull(interval a, interval b) {
    return (interval){lesser(a.low, b.low), greater(a.high, b.high)};
}

interval interval_abs(interval a) {
    return (interval){greater(greater(a.low, -a.high), 0), fabs(interval_size(a))};
}

interval interval_add(interval a, interval b, bool outward) {
    return (interval){-sum_above(-a.low, -b.low, outward), sum_above(a.high, b.high, outward)};
}

static interval at_corners(interval (*op)(double, double, bool), interval a, interval b,
                           bool outward) {
    interval result = op(a.low, b.low, outward);
    if (a.low != a.high)
        result = interval_hull(result, op(a.high, b.low, outward));
    if (b.low != b.high)
        result = interval_hull(
            result, interval_hull(op(a.low, b.high, outward), op(a.high, b.high, outward)));
    return result;
}

interval interval_mul(interval a, interval b, bool outward) {
    return b.low == 1 && b.high == 1 ? a : at_corners(product, a, b, outward);
}

interval interval_square(interval a, bool outward) {
    a = interval_abs(a);
    return (interval){product(a.low, a.low, outward).low, product(a.high, a.high, outward).high};
}

interval interval_div(interval a, interval b, bool outward) {
    return at_corners(quotient, a, (interval){b.low + 0.0, b.high + 0.0}, outward);
}

interval interval_guarded_div(interval a, interval b, double least, bool outward) {
    interval guarded = {guarded_divisor(b.low, least), guarded_divisor(b.high, least)};
    if (guarded.low > 0 || guarded.high < 0)
        return interval_div(a, guarded, outward);
    return interval_hull(interval_div(a, interval_at(-least), outward),
                         interval_div(a, interval_at(least), outward));
}

interval interval_sqrt(interval a, bool outward) {
    return (interval){root(a.low, outward).low, root(a.high, outward).high};
}

/* Each of these functions is zero only where it is exactly so. */
static interval from_libm(double value) {
    if (value == 0 || isinf(value))
        return around(value, value == 0);
    double padding = fabs(value) * LIBM_PADDING + DBL_TRUE_MIN;
    return (interval){value - padding, value + padding};
}

static interval at_ends(double (*curve)(double), interval a) {
    interval first = from_libm(curve(a.low));
    return a.low == a.high ? first : interval_hull(first, from_libm(curve(a.high)));
}

static interval within_one(interval a) {
    return (interval){greater(a.low, -1), lesser(a.high, 1)};
}

interval interval_log(interval a) {
    return at_ends(log, a);
}

interval interval_exp(interval a) {
    interval result = at_ends(exp, a);
    /* Here a zero may be an underflow. */
    result.high = greater(result.high, DBL_TRUE_MIN);
    return (interval){a.low >= 0 ? greater(result.low, 1) : greater(result.low, 0),
                      a.high <= 0 ? lesser(result.high, 1) : result.high};
}

static interval power(double a, double b, bool outward) {
    (void)outward;
    double value = pow(a, b);
    if (a == 0 || a == 1 || b == 0 || b == 1)
        return around(value, isfinite(value));
    interval result = from_libm(value);
    return (interval){greater(result.low, 0), greater(result.high, DBL_TRUE_MIN)};
}

/* |a|^b is monotone in each operand while the other stands still. */
interval interval_pow(interval a, interval b) {
    interval size = at_corners(power, interval_abs(a), b, true);
    if (a.low >= 0 || b.low != b.high || fabs(fmod(b.low, 2)) != 1)
        return size;
    if (a.high <= 0)
        return interval_neg(size);
    return b.low < 0
               ? WHOLE_LINE
               : (interval){-power(-a.low, b.low, true).high, power(a.high, b.low, true).high};
}

interval interval_tanh(interval a) {
    return within_one(at_ends(tanh, a));
}

/* Whether a may hold (k + phase) turns for a whole k. */
static bool passes(interval a, double phase) {
    double doubt = (1 + interval_size(a)) * 0x1p-50;
    return a.low < a.high && floor(a.high / TURN - phase + doubt) >= a.low / TURN - phase - doubt;
}

static interval wave(double (*curve)(double), interval a, double crest) {
    if (isinf(interval_size(a)))
        return (interval){-1, 1};
    interval ends = within_one(at_ends(curve, a));
    return (interval){passes(a, crest + 0.5) ? -1 : ends.low, passes(a, crest) ? 1 : ends.high};
}

interval interval_sin(interval a) {
    return wave(sin, a, 0.25);
}

interval interval_cos(interval a) {
    return wave(cos, a, 0);
}

interval interval_tan(interval a) {
    return isinf(interval_size(a)) || passes(a, 0.25) || passes(a, 0.75) ? WHOLE_LINE
                                                                         : at_ends(tan, a);
}

interval interval_atan(interval a) {
    return at_ends(atan, a);
}

interval interval_erf(interval a) {
    return within_one(at_ends(erf, a));
}

interval interval_log10(interval a) {
    return at_ends(log10, a);
}
