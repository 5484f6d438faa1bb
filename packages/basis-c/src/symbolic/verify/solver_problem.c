/* An undecided check, written out for a solver of polynomial inequalities. */
#include <float.h>

#include "base/memory.h"
#include "symbolic/verify/boxes.h"
#include "symbolic/verify/inquiry.h"

enum { MOST_DEGREE = 24, MOST_CLAIMS = 16, ROUNDING_SPLITS = 10 };

/* The most by which the computed step differs from the exact one. Splitting helps where an
 * enclosure of a divisor holds a zero that the divisor does not. */
static double rounding_of(inquiry *check, int at, interval *box, int splits) {
    inquiry_enclose(check, at, AS_EITHER, box);
    double noise =
        program_slopes(&check->code, at, AS_EITHER, check->values, check->workspace, check->slopes);
    if (noise < 1e-12 || !splits || !check->code.variables || !job_poll(check->work))
        return noise;
    interval *side = &box[(size_t)splits % check->code.variables], whole = *side;
    side->high = side_middle(whole);
    double lower = rounding_of(check, at, box, splits - 1);
    *side = (interval){side->high, whole.high};
    double upper = rounding_of(check, at, box, splits - 1);
    *side = whole;
    return lesser(noise, greater(lower, upper));
}

/* Infinite for what is not rational. */
static double degree_of(const instruction *at, const double *degrees) {
    if (at->a == NO_STEP)
        return at->op == TREE_VAR;
    double a = degrees[at->a], b = at->b == NO_STEP ? 0 : degrees[at->b];
    return at->op >= TREE_SQRT && at->op <= TREE_TANH ? INFINITY
           : at->op == TREE_MUL || at->op == TREE_DIV ? a + b
                                                      : greater(a, b);
}

/* Protections that the box cannot reach are left out. */
static void write_step(const inquiry *check, const instruction *at) {
    const interval *values = check->values;
    bool same = at->op == STEP_FLOAT32 ||
                (at->op == STEP_CLAMP && interval_size(values[at->a]) <= at->number);
    bool unguarded = at->op == TREE_DIV && interval_abs(values[at->b]).low >= at->number;
    json_raw(check->out, NULL, "[");
    json_text(check->out, NULL,
              same                   ? "same"
              : at->op == STEP_CLAMP ? "clamp"
                                     : TREE_OPERATORS[at->op].name);
    json_number(check->out, NULL, at->a);
    json_number(check->out, NULL, at->b);
    json_real(check->out, NULL, unguarded ? 0 : at->number);
    write_text(check->out, "]");
}

static void write_limit(writer *out, double limit, double inward) {
    interval moved = interval_add(interval_at(limit), interval_at(inward), true);
    double inner = inward > 0 ? moved.high : moved.low;
    json_real(out, NULL,
              isinf(limit) ? NAN : interval_nearest((interval){-DBL_MAX, DBL_MAX}, inner));
}

void inquiry_write_problem(inquiry *check, const protection *claims, size_t count,
                           arithmetic kind) {
    const program *code = &check->code;
    writer *out = check->out;
    double *degrees = scratch_doubles(check->work, (size_t)code->count, 1), margins[MOST_CLAIMS];
    if (!check->for_solver || count > MOST_CLAIMS || !degrees)
        return;
    for (int i = 0; i < code->count; i++)
        degrees[i] = degree_of(&code->steps[i], degrees);
    for (size_t c = 0; c < count; c++) {
        if (degrees[claims[c].step] > MOST_DEGREE)
            return;
        margins[c] =
            kind == AS_REAL ? 0 : rounding_of(check, claims[c].step, check->box, ROUNDING_SPLITS);
        if (isinf(margins[c]))
            return;
    }
    json_raw(out, "problem", "{");
    json_raw(out, "features", "[");
    for (size_t j = 0; j < code->variables; j++)
        json_count(out, NULL, code->features[j]);
    write_text(out, "]");
    inquiry_write_box(check, "box", check->box, code->variables);
    write_text(out, ",\"steps\":[");
    inquiry_enclose(check, code->count - 1, AS_REAL, check->box);
    for (int i = 0; i < code->count; i++)
        if (degrees[i] > MOST_DEGREE)
            json_raw(out, NULL, "null");
        else
            write_step(check, &code->steps[i]);
    write_text(out, "],\"claims\":[");
    for (size_t c = 0; c < count; c++) {
        json_raw(out, NULL, "[");
        json_number(out, NULL, claims[c].step);
        write_limit(out, claims[c].allowed.low, margins[c]);
        write_limit(out, claims[c].allowed.high, -margins[c]);
        write_text(out, "]");
    }
    write_text(out, "]}");
}
