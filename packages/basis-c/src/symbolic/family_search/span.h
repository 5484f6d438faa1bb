/* An orthonormal basis of some terms on the guide's sample, and what it leaves of the targets.
 * Every vector is multiplied by the roots of the weights. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_SPAN_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_SPAN_H

#include "symbolic/family_search/guide.h"

typedef struct term_span {
    family_block block;
    const double *roots;
    double *basis; /* the roots, then a vector per novel term, GUIDE_ROWS apart */
    size_t rank;
    double *residual;
} term_span;

/* Of the bias alone, in scratch memory. */
bool span_open(job *work, const guide *from, term_span *terms);
/* By how much these values, as one more term, would lower the loss. */
double span_gain(const term_span *terms, const double *values);
/* Evaluates a term into its position and takes it in. Returns the length of its novel part: 0 if
 * it adds nothing or is not finite. */
double span_take(term_span *terms, const family_term *term, size_t position);

#endif
