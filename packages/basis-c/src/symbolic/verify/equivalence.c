/* Whether two exact formulas differ by at most the tolerance. */
#include "symbolic/verify/inquiry.h"
#include "symbolic/verify/polynomial.h"

#define DEFAULT_TOLERANCE 1e-9

static int difference_of(inquiry *check) {
    return program_step(&check->code, TREE_SUB, check->result, check->other_result, 0);
}

/* The exact formulas must differ too, or the evaluators' difference is only rounding. */
static bool differ(inquiry *check, double *position, const void *context) {
    (void)context;
    inquiry_place(check, position);
    double gap = fabs(subject_value(check->formula, check->point) -
                      subject_value(check->other, check->point));
    return isfinite(gap) && gap > check->tolerance &&
           interval_abs(inquiry_enclose_at(check, difference_of(check), AS_REAL, position)).low >
               check->tolerance;
}

static bool is_small(const inquiry *check, polynomial rest, const void *context) {
    (void)context;
    return polynomial_size(check, rest) <= check->tolerance;
}

static bool agree_as_polynomials(inquiry *check, int difference) {
    if (is_small(check, polynomial_of(check, difference, false), NULL)) {
        check->method = "algebra";
        return true;
    }
    if (check->bounded)
        return false;
    polynomial rest = polynomial_of(check, difference, true);
    for (size_t t = 0; t < rest.count; t++)
        if (interval_size(rest.terms[t].coefficient) > AFFINE_SLACK)
            return false;
    return polynomial_is_affine(check, rest) &&
           polynomial_is_affine(check, polynomial_of(check, check->result, true)) &&
           polynomial_narrows(check, difference, is_small, NULL);
}

static bool agree_as_intervals(inquiry *check, int difference) {
    inquiry_try_probes(check, differ);
    ceiling claim = {difference, AS_REAL, 1, check->tolerance, false, differ, NULL};
    double largest = inquiry_maximise(check, &claim, check->effort / 2);
    claim.sign = -1;
    return greater(largest, inquiry_maximise(check, &claim, check->effort)) <= check->tolerance;
}

verdict check_equivalence(inquiry *check) {
    int difference = difference_of(check);
    inquiry_choose_tolerance(check, DEFAULT_TOLERANCE);
    bool agree = agree_as_polynomials(check, difference) || agree_as_intervals(check, difference);
    if (check->refuted) {
        inquiry_write_point(check, "point");
        json_real(check->out, "value", subject_value(check->formula, check->point));
        json_real(check->out, "otherValue", subject_value(check->other, check->point));
        check->reason = "the values at the point differ";
        return COUNTEREXAMPLE;
    }
    inquiry_write_rounding(check, difference);
    if (agree)
        return PROVED;
    protection open = {difference, {-check->tolerance, check->tolerance}, false, false};
    inquiry_write_problem(check, &open, 1, AS_REAL);
    return UNKNOWN;
}
