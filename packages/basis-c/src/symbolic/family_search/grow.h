/* Completing a formula, term by term.
 *
 * On the guide's sample, let Q be an orthonormal basis of the terms so far and r the residual.
 * A term v lowers the loss by (r·v)² / ‖v − QQᵀv‖². Of several random terms, the one that gains
 * most after its complexity penalty is appended.
 */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_GROW_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_GROW_H

#include "base/random.h"
#include "symbolic/family_search/guide.h"

/* Appends terms until there are from->terms, each the best of `draws`. The inputs that `parent`
 * reads are favoured, which matters when there are many; it may be NULL. */
void grow_formula(job *work, const guide *from, random_stream *stream, size_t draws,
                  const family_formula *parent, family_formula *formula);

#endif
