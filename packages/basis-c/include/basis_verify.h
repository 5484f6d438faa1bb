/* basis_verify: proofs about a symbolic model's formula over a box of inputs.
 *
 * The conventions of basis_sym.h hold. docs/verification.md says what each answer means.
 *
 * The bindings read their declarations from this file: keep it to plain C declarations.
 */
#ifndef BASIS_VERIFY_H
#define BASIS_VERIFY_H

#include "basis_sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No valid request has more values in one document, so a binding may stop walking there. */
enum { BASIS_VERIFY_MAX_VALUES = 500000 };

/* formula is what basis_sym_formula gives as JSON. options is a list of checks, or an object with
 * any of checks, bounds, n_features, feature_names and effort. The reply is {status, results}.
 *
 * With for_solver, an unknown result whose formula is rational also has a `problem`:
 *   features  the input that each variable stands for
 *   box       [low, high] per variable
 *   steps     [op, a, b, number], or null for one that is not needed; a and b are earlier steps.
 *             "const" is number, "var" is variable number, "same" is a, "clamp" limits a to
 *             ±number, "div" keeps b at least number from zero, and the rest are as in trees
 *   claims    [step, low, high], where null is no limit. The check holds if each does in exact
 *             arithmetic. For monotonicity, the limits are on the step's change as `feature` rises
 * A solver's counterexample is confirmed by passing it as the check's `points`. */
BASIS_API basis_status basis_verify(const basis_document *formula, const basis_document *options,
                                    int for_solver, const basis_run *run, char **json);

#ifdef __cplusplus
}
#endif

#endif
