/* Coordinates as small whole numbers, which is all that a search for cuts needs. */
#ifndef BASIS_LEARNERS_BOOSTING_BINS_H
#define BASIS_LEARNERS_BOOSTING_BINS_H

#include "training/encoding.h"

/* Bins are padded to a whole number of words, in which a set of rows has a bit for each. */
enum { MAX_BINS = 256, WORD_ROWS = 64 };

static inline size_t binned_step(size_t rows) {
    return round_up(rows, WORD_ROWS);
}

/* A value's bin is the number of borders that lie below it. */
typedef struct binned_input {
    uint8_t *bins; /* per row */
    double *borders;
    size_t border_count;
} binned_input;

typedef struct binned_inputs {
    size_t rows, count;
    binned_input *each;
    const int *directions; /* per input: 1 or −1 if the sum must be monotone in it; or NULL */
} binned_inputs;

/* One set per validated fold, and then one for the fit on all rows. They share the inputs that are
 * not made from targets. In scratch memory. */
binned_inputs *bin_encoding(job *work, const encoding *space, const folds *split);

#endif
