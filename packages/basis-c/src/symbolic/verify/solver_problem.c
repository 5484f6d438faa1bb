/* An undecided check, written out for a solver of polynomial inequalities. */
#include <float.h>

#include "base/memory.h"
#include "symbolic/verify/inquiry.h"

/* Exact numbers grow with the leaves, a shared step counted at every use. A solver cannot be
 * stopped while it multiplies them, and repeated squaring would make that take for ever. */
enum { MOST_DEGREE = 24, MOST_LEAVES = 500, MOST_CLAIMS = 16, ROUNDING_SPLITS = 10 };

/* Infinite for what is not rational. */
static double degree_of(const instruction *at, const double *degrees) {
    if (at->a == NO_STEP)
        return at->op == TREE_VAR;
    double a = degrees[at->a], b = at->b == NO_STEP ? 0 : degrees[at->b];
    return at->op == TREE_SQRT || is_transcendental(at->op) ? INFINITY
           : at->op == TREE_MUL || at->op == TREE_DIV       ? a + b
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
    double *degrees = scratch_doubles(check->work, (size_t)code->count, 2), margins[MOST_CLAIMS];
    if (!check->for_solver || count > MOST_CLAIMS || !degrees)
        return;
    double *leaves = degrees + code->count;
    for (int i = 0; i < code->count; i++) {
        const instruction *at = &code->steps[i];
        leaves[i] = at->a == NO_STEP ? 1 : leaves[at->a] + (at->b == NO_STEP ? 0 : leaves[at->b]);
        degrees[i] = leaves[i] > MOST_LEAVES ? INFINITY : degree_of(at, degrees);
    }
    for (size_t c = 0; c < count; c++) {
        if (degrees[claims[c].step] > MOST_DEGREE)
            return;
        margins[c] = kind == AS_REAL ? 0 : inquiry_rounding(check, claims[c].step, ROUNDING_SPLITS);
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
