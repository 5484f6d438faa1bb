/* What a candidate's loss hides: terms that rest on a few rows, and may go wild on new ones.
 *
 * On the guide's sample, let u be the part of a term that the others cannot make, scaled to a mean
 * square of 1. Rows with u² > 16 are the term's peak. A term is fragile if its peak holds much of
 * u², or if it divides by something that comes near zero.
 *
 * A fragile term is charged a share of the loss, more than chance could gain. If the rows outside
 * its peak do not bear its coefficient out, it is also charged all that it gains. A real law gains
 * many times the loss that is left, on all rows, and pays easily.
 */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_FRAGILITY_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_FRAGILITY_H

#include "symbolic/family_search/guide.h"

/* Sets the fragility of candidates that were scored against the guide's targets. */
void assess_fragility(job *work, const guide *from, family_formula *formulas, size_t count);
/* A term that divides by something near zero may be there only for a bounded function of it, as in
 * tanh(a/b). Its own coefficient then fits noise, and throws a new row anywhere. This sets such
 * coefficients to 0, with those of the unbounded terms built on them, unless they earn the charge;
 * and refits the others. False if nothing changes. */
bool silence_poles(job *work, const guide *from, const family_rows *training,
                   family_formula *formula);

#endif
