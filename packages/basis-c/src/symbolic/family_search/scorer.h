/* The built-in scorer of families, with a bounded cache of term values. A cached column has the
 * bits that computing it again would give, so the cache changes only the speed. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_SCORER_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_SCORER_H

#include "symbolic/family_search/readout.h"

enum { FAMILY_CACHE_BYTES = 32 << 20 };

typedef struct family_scorer {
    family_rows training, held_out; /* adjoining parts of the same columns */
    double ridge;
    size_t cache_bytes;

    /* Made on first use, which an outside scorer never causes. */
    struct cache_slot *slots;
    double *cached;
    size_t slot_count;
    uint64_t batches;
} family_scorer;

/* Per candidate: the coefficients, the bias, the training loss and the held-out loss. */
void scorer_score(job *work, family_scorer *scorer, const family_formula *candidates, size_t count,
                  double *results);
void scorer_free(family_scorer *scorer);

#endif
