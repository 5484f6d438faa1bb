/* Whether two exact formulas differ by at most the tolerance. */
#include "symbolic/verify/inquiry.h"
#include "symbolic/verify/polynomial.h"

#define DEFAULT_TOLERANCE 1e-9
#define AFFINE_TOLERANCE 1e-12 /* of each coefficient, without bounds */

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

static bool agree_as_polynomials(inquiry *check, int difference) {
    polynomial rest = polynomial_of(check, difference, false);
    if (job_ok(check->work) && polynomial_size(check, rest) <= check->tolerance) {
        polynomial_decides(check, false);
        return true;
    }
    if (check->bounded)
        return false;
    rest = polynomial_of(check, difference, true);
    for (size_t t = 0; t < rest.count; t++)
        if (interval_size(rest.terms[t].coefficient) > lesser(AFFINE_TOLERANCE, check->tolerance))
            return false;
    if (!polynomial_is_affine(check, polynomial_of(check, check->result, true)) ||
        !polynomial_is_affine(check, rest))
        return false;
    polynomial_decides(check, true);
    return true;
}

verdict check_equivalence(inquiry *check) {
    int difference = difference_of(check);
    inquiry_choose_tolerance(check, DEFAULT_TOLERANCE);
    if (agree_as_polynomials(check, difference))
        return PROVED;
    inquiry_try_probes(check, differ);
    ceiling claim = {difference, AS_REAL, 1, check->tolerance, false, differ, NULL};
    double largest = inquiry_maximise(check, &claim, check->effort / 2);
    claim.sign = -1;
    largest = greater(largest, inquiry_maximise(check, &claim, check->effort));
    if (check->refuted) {
        inquiry_write_point(check, "point");
        json_real(check->out, "value", subject_value(check->formula, check->point));
        json_real(check->out, "otherValue", subject_value(check->other, check->point));
        check->reason = "the values at the point differ";
        return COUNTEREXAMPLE;
    }
    if (largest <= check->tolerance)
        return PROVED;
    protection open = {difference, {-check->tolerance, check->tolerance}, false};
    inquiry_write_problem(check, &open, 1, AS_REAL);
    return UNKNOWN;
}
