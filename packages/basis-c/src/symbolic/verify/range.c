/* An enclosure of what the evaluator returns, and whether that stays within the limits. */
#include "symbolic/verify/inquiry.h"

static bool leaves_limits(inquiry *check, double *position, const void *context) {
    (void)context;
    inquiry_place(check, position);
    double value = subject_value(check->formula, check->point);
    return isfinite(value) && !interval_within(interval_at(value), check->limits);
}

static void write_end(writer *out, const char *key, double value) {
    json_real(out, key, isfinite(value) ? value + 0.0 : NAN);
}

verdict check_range(inquiry *check) {
    double tolerance = isnan(check->tolerance) ? 0 : check->tolerance;
    check->limits = (interval){check->limits.low - tolerance, check->limits.high + tolerance};
    json_real(check->out, "tolerance", tolerance);
    inquiry_try_probes(check, leaves_limits);

    ceiling claim = {check->result, AS_COMPUTED, -1, -check->limits.low, true, leaves_limits, NULL};
    interval found = {-inquiry_maximise(check, &claim, check->effort / 2), 0};
    claim.sign = 1;
    claim.limit = check->limits.high;
    found.high = inquiry_maximise(check, &claim, check->effort);
    json_raw(check->out, "enclosure", "[");
    write_end(check->out, NULL, found.low);
    write_end(check->out, NULL, found.high);
    write_text(check->out, "]");

    if (check->refuted) {
        inquiry_write_point(check, "point");
        json_real(check->out, "value", subject_value(check->formula, check->point));
        check->reason = "the value at the point is outside the limits";
        return COUNTEREXAMPLE;
    }
    if (interval_within(found, check->limits)) {
        if (isfinite(interval_size(found)))
            return PROVED;
        check->reason = "the formula may overflow in the box";
        return UNKNOWN;
    }
    protection open = {check->result, check->limits, false, false};
    if (found.low >= open.allowed.low)
        open.allowed.low = -INFINITY;
    if (found.high <= open.allowed.high)
        open.allowed.high = INFINITY;
    inquiry_write_problem(check, &open, 1, AS_COMPUTED);
    return UNKNOWN;
}
