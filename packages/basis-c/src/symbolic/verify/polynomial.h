/* A step's exact value over the box, as a polynomial in atoms: the variables, and the steps that
 * are no polynomial or too long a one. Atoms with the same operator and the same operands are one.
 */
#ifndef BASIS_SYMBOLIC_VERIFY_POLYNOMIAL_H
#define BASIS_SYMBOLIC_VERIFY_POLYNOMIAL_H

#include "symbolic/verify/inquiry.h"

enum { POLYNOMIAL_DEGREE = 12 };

/* Without bounds, a coefficient of an affine claim may be out by this much. */
#define AFFINE_SLACK 1e-12

typedef struct monomial {
    interval coefficient;
    /* Descending, then zeros. Step s is 4s + 4, the reciprocal of its guarded divisor is 4s + 6,
     * and the inverse of either is one more. */
    uint16_t atoms[POLYNOMIAL_DEGREE];
} monomial;

typedef struct polynomial {
    size_t count;
    const monomial *terms;
} polynomial;

/* In scratch memory. If `unsaturated`, it holds wherever no node of a tree is beyond 1e12. */
polynomial polynomial_of(inquiry *check, int last, bool unsaturated);
/* A bound on its size, directly after polynomial_of. */
double polynomial_size(const inquiry *check, polynomial form);
bool polynomial_is_affine(const inquiry *check, polynomial form);
/* Of an affine one. */
interval polynomial_slope(const inquiry *check, polynomial form, size_t variable);

/* Whether the claim follows from this form over check->box. */
typedef bool polynomial_test(const inquiry *check, polynomial form, const void *context);
/* For an affine claim without bounds, which may fail far out: looks for the widest box of ±10^k,
 * k ≥ 0, where step `last` passes the test, and makes that the bounds of the result. */
bool polynomial_narrows(inquiry *check, int last, polynomial_test *passes, const void *context);

#endif
