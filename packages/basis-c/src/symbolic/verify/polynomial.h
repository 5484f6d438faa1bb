/* A step's exact value over the box, as a polynomial in atoms: the variables, and the steps that
 * are no polynomial or too long a one. Atoms with the same operator and the same operands are one.
 */
#ifndef BASIS_SYMBOLIC_VERIFY_POLYNOMIAL_H
#define BASIS_SYMBOLIC_VERIFY_POLYNOMIAL_H

#include "symbolic/verify/inquiry.h"

enum { POLYNOMIAL_DEGREE = 12 };

typedef struct monomial {
    interval coefficient;
    /* Descending, then zeros. Step s is 2s + 1, and the reciprocal of its divisor is 2s + 2. */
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
/* Gives the result its method and reason. */
void polynomial_decides(inquiry *check, bool unsaturated);

#endif
