/* Whether the exact formula never moves against the direction as one feature rises.
 *
 * Closed boxes that cover the bounds each show direction × slope ≥ −tolerance / width. A line along
 * the feature passes from box to box through shared points, so it falls by at most the tolerance.
 * A box that holds a jump has an unbounded slope, and so is never accepted.
 */
#include <string.h>

#include "symbolic/verify/boxes.h"
#include "symbolic/verify/inquiry.h"
#include "symbolic/verify/polynomial.h"

#define DEFAULT_TOLERANCE 1e-12

typedef struct trend {
    inquiry *check;
    size_t variable;
    double least_slope;
    box_queue queue;
    bool gave_up;
    double inputs[2], outputs[2]; /* at the two points of a counterexample */
} trend;

/* The exact formula must fall too, or the evaluator's fall is only rounding. */
static void try_pair(trend *run, double *position, double first, double second) {
    inquiry *check = run->check;
    interval exact[2];
    for (int end = 0; end < 2; end++) {
        position[run->variable] = end ? greater(first, second) : lesser(first, second);
        inquiry_place(check, position);
        run->inputs[end] = position[run->variable];
        run->outputs[end] = subject_value(check->formula, check->point);
    }
    double fall = check->direction * (run->outputs[0] - run->outputs[1]);
    if (!isfinite(fall) || fall <= check->tolerance)
        return;
    for (int end = 0; end < 2; end++) {
        position[run->variable] = run->inputs[end];
        exact[end] = interval_signed(inquiry_enclose_at(check, check->result, AS_REAL, position),
                                     check->direction);
    }
    check->refuted = exact[0].low - exact[1].high > check->tolerance;
}

static void try_probes(trend *run) {
    double position[PROGRAM_VARIABLES], next[PROGRAM_VARIABLES];
    for (size_t i = 0; !run->check->refuted && inquiry_probe(run->check, i + 1, next); i++) {
        inquiry_probe(run->check, i, position);
        try_pair(run, position, position[run->variable], next[run->variable]);
    }
}

static double least_slope_over(trend *run, const interval *sides) {
    inquiry *check = run->check;
    inquiry_enclose(check, check->result, AS_REAL, sides);
    program_slopes(&check->code, check->result, AS_REAL, check->values, check->workspace,
                   check->slopes);
    interval forwards = program_slope_in(&check->code, check->result, run->variable, check->values,
                                         check->workspace);
    return greater(interval_signed(check->slopes[run->variable], check->direction).low,
                   interval_signed(forwards, check->direction).low);
}

/* The variable whose width costs the slope most, found by pinning each in turn. */
static bool choose_variable(trend *run, open_box *box, double slope) {
    const inquiry *check = run->check;
    double best = -INFINITY, widest = 0;
    for (size_t j = 0; j < check->code.variables; j++) {
        interval side = box->sides[j];
        if (!side_can_split(side))
            continue;
        box->sides[j] = interval_at(side.low + 0.47 * (side.high - side.low));
        double pinned = greater(least_slope_over(run, box->sides), slope);
        box->sides[j] = side;
        double share = (side.high - side.low) / (check->box[j].high - check->box[j].low);
        if (pinned > best || (pinned == best && share > widest)) {
            best = pinned;
            widest = share;
            box->variable = j;
        }
    }
    return widest > 0;
}

static void examine(trend *run, interval *sides) {
    inquiry *check = run->check;
    double slope = least_slope_over(run, sides), position[PROGRAM_VARIABLES];
    if (slope >= run->least_slope)
        return;
    interval along = sides[run->variable], value = check->values[check->result];
    double most_fall = fmin(-slope * (along.high - along.low), value.high - value.low);
    open_box box = {.urgency = most_fall, .sides = sides};
    for (size_t j = 0; j < check->code.variables; j++)
        position[j] = side_middle(sides[j]);
    try_pair(run, position, along.low, along.high);
    if (choose_variable(run, &box, slope))
        box_queue_push(&run->queue, box);
    else
        run->gave_up = true;
}

static bool subdivide(trend *run) {
    inquiry *check = run->check;
    box_queue *queue = &run->queue;
    size_t variables = check->code.variables;
    interval whole[PROGRAM_VARIABLES], half[PROGRAM_VARIABLES];
    if (!box_queue_new(check->work, queue, variables, check->effort))
        return false;
    memcpy(whole, check->box, sizeof whole);
    examine(run, whole);
    while (queue->count && queue->count < queue->capacity && check->effort > 0 && !check->refuted &&
           job_poll(check->work)) {
        open_box box = box_queue_pop(queue);
        memcpy(whole, box.sides, variables * sizeof *whole);
        for (int upper = 0; upper < 2 && !check->refuted; upper++) {
            box_half(whole, variables, box.variable, upper, half);
            examine(run, half);
        }
    }
    return !queue->count && !run->gave_up;
}

static double least_allowed_slope(const inquiry *check, size_t variable) {
    interval along = check->box[variable];
    return -0.999 * lesser(check->tolerance / (along.high - along.low), 1e300);
}

static bool is_affine_trend(const inquiry *check, polynomial form, const void *context) {
    size_t variable = *(const size_t *)context;
    return polynomial_is_affine(check, form) &&
           interval_signed(polynomial_slope(check, form, variable), check->direction).low >=
               least_allowed_slope(check, variable);
}

/* Reports the coefficient of an affine formula, and says whether that proves the claim. */
static bool follows_from_coefficient(trend *run) {
    inquiry *check = run->check;
    polynomial form = polynomial_of(check, check->result, !check->bounded);
    if (!polynomial_is_affine(check, form))
        return false;
    interval slope = polynomial_slope(check, form, run->variable);
    if (isfinite(interval_size(slope)))
        json_real(check->out, "coefficient", slope.low / 2 + slope.high / 2 + 0.0);
    if (is_affine_trend(check, polynomial_of(check, check->result, false), &run->variable)) {
        check->method = "algebra";
        return true;
    }
    return !check->bounded && interval_signed(slope, check->direction).low >= -AFFINE_SLACK &&
           least_slope_over(run, check->box) < run->least_slope &&
           polynomial_narrows(check, check->result, is_affine_trend, &run->variable);
}

static verdict report_fall(trend *run) {
    inquiry *check = run->check;
    for (int end = 0; end < 2; end++) {
        check->point[check->feature] = run->inputs[end];
        inquiry_write_point(check, end ? "high" : "low");
        json_real(check->out, end ? "highValue" : "lowValue", run->outputs[end]);
    }
    check->reason = "from low to high, the value moves against the direction";
    return COUNTEREXAMPLE;
}

verdict check_monotonicity(inquiry *check) {
    trend run = {.check = check};
    json_count(check->out, "feature", check->feature);
    json_text(check->out, "direction", check->direction > 0 ? "increasing" : "decreasing");
    inquiry_choose_tolerance(check, DEFAULT_TOLERANCE);
    while (run.variable < check->code.variables &&
           check->code.features[run.variable] != check->feature)
        run.variable++;
    interval along = check->bounds[check->feature];
    if (run.variable == check->code.variables || along.low == along.high) {
        check->reason = along.low == along.high ? "the bounds fix the feature"
                                                : "the formula does not read the feature";
        json_real(check->out, "rounding", 0);
        return PROVED;
    }
    /* A family reads float32, which may lie just outside the bounds. */
    if (inquiry_has_family(check))
        for (interval *side = check->box; side < check->box + check->code.variables; side++)
            *side = interval_hull(*side, (interval){to_float32(side->low), to_float32(side->high)});
    run.least_slope = least_allowed_slope(check, run.variable);

    bool covered = follows_from_coefficient(&run);
    if (!covered) {
        try_probes(&run);
        covered = !check->refuted && subdivide(&run);
    }
    if (check->refuted)
        return report_fall(&run);
    inquiry_write_rounding(check, check->result);
    if (covered)
        return PROVED;
    interval change = interval_signed((interval){-check->tolerance, INFINITY}, check->direction);
    inquiry_write_problem(check, &(protection){check->result, change, false, false}, 1, AS_REAL);
    return UNKNOWN;
}
