/* A digest's rows as a caller would pass them. All is in scratch memory. */
#ifndef BASIS_DATA_DIGEST_VIEW_H
#define BASIS_DATA_DIGEST_VIEW_H

#include "data/digest.h"

const basis_matrix *digest_inputs(job *work, const digest *all);
/* The weights keep the rows' mean weight, or with `in_all` their total. */
basis_data digest_data(job *work, const digest *all, bool in_all);
/* Each label beside its total weight, as basis_stream_start takes them; NULL without labels. With
 * `keep_all`, a label that has had no rows is still a class. */
const basis_matrix *digest_classes(job *work, const digest *all, bool keep_all);

/* Those rows have no text but levels, so the new schema of a fit on them takes the spellings and
 * the zones from here. */
void digest_lend_spellings(job *work, const digest *all, schema *fitted);

#endif
