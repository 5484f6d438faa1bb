/* A program's values and slopes over a box.
 *
 * For two points of the box, each step v = op(a, b) obeys Δv = p Δa + q Δb + Δe, where p and q lie
 * in op's partial slopes over the enclosures of a and b, and e is the step's rounding error. That
 * holds at kinks, where the slopes span both sides, and across a jump, where they are unbounded.
 * Substituting backwards from the result gives its slope in every variable and in every e.
 */
#include <float.h>
#include <string.h>

#include "symbolic/verify/program.h"

static interval enclose_step(const instruction *at, arithmetic kind, interval a, interval b) {
    bool outward = kind != AS_COMPUTED;
    switch (at->op) {
    case TREE_ADD:
        return interval_add(a, b, outward);
    case TREE_SUB:
        return at->a == at->b && isfinite(interval_size(a))
                   ? interval_at(0)
                   : interval_add(a, interval_neg(b), outward);
    case TREE_MUL:
        return at->a == at->b ? interval_square(a, outward) : interval_mul(a, b, outward);
    case TREE_DIV:
        if (at->a == at->b && interval_within(interval_abs(a), (interval){at->number, DBL_MAX}))
            return interval_at(1);
        return interval_guarded_div(a, b, at->number, outward);
    case TREE_NEG:
        return interval_neg(a);
    case TREE_ABS:
        return interval_abs(a);
    case TREE_SQRT:
        return interval_sqrt(a, outward);
    case TREE_LOG:
        return interval_log(a);
    case TREE_EXP:
        return interval_exp(a);
    case TREE_POW:
        return interval_pow(a, b);
    case TREE_SIN:
        return interval_sin(a);
    case TREE_COS:
        return interval_cos(a);
    case TREE_TANH:
        return interval_tanh(a);
    case TREE_TAN:
        return interval_tan(a);
    case TREE_ATAN:
        return interval_atan(a);
    case TREE_ERF:
        return interval_erf(a);
    case TREE_LOG10:
        return interval_log10(a);
    case TREE_MIN:
        return (interval){lesser(a.low, b.low), lesser(a.high, b.high)};
    case TREE_MAX:
        return (interval){greater(a.low, b.low), greater(a.high, b.high)};
    case STEP_CLAMP: {
        interval limits = {-at->number, at->number};
        return (interval){interval_nearest(limits, a.low), interval_nearest(limits, a.high)};
    }
    default: {
        interval rounded = {to_float32(a.low), to_float32(a.high)};
        return kind == AS_REAL ? a : kind == AS_COMPUTED ? rounded : interval_hull(a, rounded);
    }
    }
}

void program_enclose(const program *code, int last, arithmetic kind, const interval *box,
                     interval *values) {
    for (int i = 0; i <= last; i++) {
        const instruction *at = &code->steps[i];
        values[i] = at->op == TREE_CONST ? interval_at(at->number)
                    : at->op == TREE_VAR
                        ? box[(size_t)at->number]
                        : enclose_step(at, kind, values[at->a], values[at->b < 0 ? at->a : at->b]);
    }
}

/* The slope of what follows its operand in one case, and stands still in the other. */
static interval following(bool always, bool never) {
    return (interval){always, always || !never};
}

static interval slope_in_divisor(interval a, interval b, double least) {
    if (b.low < 0 && b.high >= 0)
        return interval_mul(a, WHOLE_LINE, true);
    interval size = interval_abs(b);
    interval guarded = {greater(size.low, least), greater(size.high, least)};
    return interval_mul(interval_div(interval_neg(a), interval_square(guarded, true), true),
                        following(size.low >= least, size.high <= least), true);
}

/* Encloses the positive number that this one rounds. */
static interval irrational(double rounded) {
    return (interval){rounded * (1 - LIBM_PADDING), rounded * (1 + LIBM_PADDING)};
}

/* In operand a. *in_b is the slope in b, if there is one. */
static interval step_slopes(const instruction *at, interval a, interval b, interval value,
                            interval *in_b) {
    const interval one = {1, 1};
    switch (at->op) {
    case TREE_ADD:
    case TREE_SUB:
        *in_b = interval_at(at->op == TREE_ADD ? 1 : -1);
        return one;
    case TREE_MUL:
        *in_b = a;
        return b;
    case TREE_DIV:
        if (at->a == at->b && value.low == 1 && interval_abs(a).low >= at->number)
            return *in_b = interval_at(0);
        *in_b = slope_in_divisor(a, b, at->number);
        return interval_guarded_div(one, b, at->number, true);
    case TREE_NEG:
        return interval_at(-1);
    case TREE_ABS:
        return a.low >= 0 ? one : (interval){-1, a.high <= 0 ? -1 : 1};
    case TREE_SQRT:
        return interval_div(interval_at(0.5), interval_sqrt(a, true), true);
    case TREE_LOG:
        return interval_div(one, a, true);
    case TREE_EXP:
        return value;
    case TREE_POW:
        *in_b = interval_mul(value, interval_log(interval_abs(a)), true);
        return interval_mul(b, interval_pow(a, interval_add(b, interval_at(-1), true)), true);
    case TREE_SIN:
        return interval_cos(a);
    case TREE_COS:
        return interval_neg(interval_sin(a));
    case TREE_TANH:
        return interval_add(one, interval_neg(interval_square(value, true)), true);
    case TREE_TAN: /* It jumps down at a pole. */
        return isinf(interval_size(value)) ? WHOLE_LINE
                                           : interval_add(one, interval_square(value, true), true);
    case TREE_ATAN:
        return interval_div(one, interval_add(one, interval_square(a, true), true), true);
    case TREE_ERF:
        return interval_mul(irrational(ERF_SLOPE),
                            interval_exp(interval_neg(interval_square(a, true))), true);
    case TREE_LOG10:
        return interval_div(irrational(1 / LOG_OF_TEN), a, true);
    case TREE_MIN:
    case TREE_MAX: {
        bool below = a.high <= b.low, above = !below && b.high <= a.low;
        bool takes_a = at->op == TREE_MIN ? below : above,
             takes_b = at->op == TREE_MIN ? above : below;
        *in_b = following(takes_b, takes_a);
        return following(takes_a, takes_b);
    }
    case STEP_CLAMP:
        return following(interval_size(a) <= at->number, interval_abs(a).low >= at->number);
    default:
        return one;
    }
}

/* Of a step's result, with room for the rounding of the sum that these go into. */
static double rounding_error(int op, interval value) {
    double size = interval_size(value);
    if (op == STEP_FLOAT32)
        return size * 0x1.01p-24 + FLT_TRUE_MIN;
    if (is_transcendental(op))
        return size * LIBM_PADDING + DBL_MIN;
    return (op >= TREE_ADD && op <= TREE_DIV) || op == TREE_SQRT ? size * 0x1.01p-53 + DBL_MIN : 0;
}

double program_slopes(const program *code, int last, arithmetic kind, const interval *values,
                      interval *in_step, interval *slopes) {
    memset(in_step, 0, (size_t)last * sizeof *in_step);
    memset(slopes, 0, code->variables * sizeof *slopes);
    in_step[last] = interval_at(1);
    double noise = 0;
    for (int i = last; i >= 0; i--) {
        const instruction *at = &code->steps[i];
        double weight = interval_size(in_step[i]);
        if (at->op == TREE_VAR)
            slopes[(size_t)at->number] = in_step[i];
        if (at->a == NO_STEP || weight == 0)
            continue;
        double error = kind == AS_REAL ? 0 : rounding_error(at->op, values[i]);
        if (error > 0)
            noise += 2 * weight * error + DBL_MIN;
        interval in_b = {0, 0};
        interval in_a =
            step_slopes(at, values[at->a], values[at->b < 0 ? at->a : at->b], values[i], &in_b);
        in_step[at->a] = interval_add(in_step[at->a], interval_mul(in_step[i], in_a, true), true);
        if (at->b != NO_STEP)
            in_step[at->b] =
                interval_add(in_step[at->b], interval_mul(in_step[i], in_b, true), true);
    }
    return noise;
}

interval program_slope_in(const program *code, int last, size_t variable, const interval *values,
                          interval *of_step) {
    for (int i = 0; i <= last; i++) {
        const instruction *at = &code->steps[i];
        int b = at->b == NO_STEP ? at->a : at->b;
        of_step[i] = interval_at(at->op == TREE_VAR && at->number == (double)variable);
        if (at->a == NO_STEP || interval_size(interval_hull(of_step[at->a], of_step[b])) == 0)
            continue;
        interval in_b = {0, 0}, in_a = step_slopes(at, values[at->a], values[b], values[i], &in_b);
        of_step[i] = interval_add(interval_mul(of_step[at->a], in_a, true),
                                  interval_mul(of_step[b], in_b, true), true);
    }
    return of_step[last];
}
