/* Branch and bound. Over a box X with a point c and slopes s,
 *     f(X) ≤ min(the enclosure of f, f(c) + Σ s[j] (X[j] − c[j]) + noise).
 * Where s[j] has one sign, the maximum is on a face, up to the noise, and the box shrinks to it.
 * The box with the highest bound is split next, across the variable that moves f most.
 */
#include <string.h>

#include "base/memory.h"
#include "symbolic/verify/boxes.h"
#include "symbolic/verify/inquiry.h"

#define TIGHTNESS 1e-5

typedef struct ascent {
    inquiry *check;
    const ceiling *claim;
    box_queue queue;
    interval seen;  /* of the values at points */
    double settled; /* the highest bound among the boxes that were set aside */
} ascent;

static double sum_above(double a, double b) {
    return interval_add(interval_at(a), interval_at(b), true).high;
}

/* How far above the best value a bound may be and still count as close. */
static double gap(const ascent *run) {
    double best = run->seen.high, size = fabs(best);
    return isfinite(best)
               ? TIGHTNESS * lesser(best - run->seen.low, greater(size, 1)) + 1e-14 * size
               : 0;
}

/* A box whose bound is no higher needs no more work. */
static double good_enough(const ascent *run) {
    double close = run->seen.high + gap(run), limit = run->claim->limit;
    if (run->check->refuted)
        return run->claim->tight ? close : INFINITY;
    return run->seen.high > limit ? close : run->claim->tight ? lesser(close, limit) : limit;
}

static interval visit(ascent *run, double *position) {
    inquiry *check = run->check;
    const ceiling *claim = run->claim;
    interval value =
        interval_signed(inquiry_enclose_at(check, claim->step, claim->kind, position), claim->sign);
    if (isfinite(value.low))
        run->seen = interval_hull(run->seen, interval_at(value.low));
    if (value.high > claim->limit && !check->refuted)
        check->refuted = claim->refutes(check, position, claim->context);
    return value;
}

/* False if no variable is worth splitting. */
static bool choose_variable(const inquiry *check, open_box *box, double spread) {
    double most = 0, widest = 0;
    for (size_t j = 0; j < check->code.variables; j++) {
        double width = box->sides[j].high - box->sides[j].low;
        if (!side_can_split(box->sides[j]))
            continue;
        double effect = lesser(interval_size(check->slopes[j]) * width, spread);
        double share = width / (check->box[j].high - check->box[j].low);
        if (effect > most || (effect == most && effect > 0 && share > widest)) {
            most = effect;
            widest = share;
            box->variable = j;
        }
    }
    return most > 0;
}

/* Lowers the box's bound, which is its urgency, then queues it or sets it aside. */
static void examine(ascent *run, open_box box) {
    inquiry *check = run->check;
    const ceiling *claim = run->claim;
    bool shrunk, splits = false;
    do {
        interval value = interval_signed(
            inquiry_enclose(check, claim->step, claim->kind, box.sides), claim->sign);
        box.urgency = lesser(box.urgency, sum_above(value.high, box.slack));
        if (box.urgency <= good_enough(run))
            break;
        double noise = program_slopes(&check->code, claim->step, claim->kind, check->values,
                                      check->workspace, check->slopes);
        double slack = sum_above(box.slack, noise), rise = slack, centre[PROGRAM_VARIABLES];
        bool may_shrink = slack == 0 || slack <= (good_enough(run) - run->seen.high) / 2;
        shrunk = false;
        for (size_t j = 0; j < check->code.variables; j++) {
            interval slope = interval_signed(check->slopes[j], claim->sign), *side = &box.sides[j];
            bool monotone = slope.low >= 0 || slope.high <= 0;
            centre[j] = !monotone ? side_middle(*side) : slope.low >= 0 ? side->high : side->low;
            interval reach = interval_add(*side, interval_at(-centre[j]), true);
            rise = sum_above(rise, interval_mul(slope, reach, true).high);
            if (monotone && may_shrink && isfinite(run->seen.high) && side->low < side->high) {
                *side = interval_at(centre[j]);
                shrunk = true;
            }
        }
        if (shrunk)
            box.slack = slack;
        box.urgency = lesser(box.urgency, sum_above(visit(run, centre).high, rise));
        splits = choose_variable(check, &box, value.high > value.low ? value.high - value.low : 0);
    } while (shrunk);
    if (splits && box.urgency > good_enough(run))
        box_queue_push(&run->queue, box);
    else
        run->settled = greater(run->settled, box.urgency);
}

double inquiry_maximise(inquiry *check, const ceiling *claim, long effort) {
    ascent run = {check, claim, .seen = {INFINITY, -INFINITY}, .settled = -INFINITY};
    box_queue *queue = &run.queue;
    size_t variables = check->code.variables;
    long stop = check->effort - effort;
    scratch_mark mark = scratch_top(check->work);
    if (!box_queue_new(check->work, queue, variables, effort))
        return INFINITY;
    interval whole[PROGRAM_VARIABLES], half[PROGRAM_VARIABLES];
    memcpy(whole, check->box, sizeof whole);
    examine(&run, (open_box){.urgency = INFINITY, .sides = whole});
    while (queue->count && queue->count < queue->capacity && check->effort > stop &&
           queue->heap->urgency > good_enough(&run) && job_poll(check->work)) {
        open_box box = box_queue_pop(queue);
        memcpy(whole, box.sides, variables * sizeof *whole);
        box.sides = half;
        for (int upper = 0; upper < 2; upper++) {
            box_half(whole, variables, box.variable, upper, half);
            examine(&run, box);
        }
    }
    double bound = queue->count ? greater(run.settled, queue->heap->urgency) : run.settled;
    scratch_release(check->work, mark);
    return bound;
}
