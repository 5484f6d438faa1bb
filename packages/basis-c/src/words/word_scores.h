/* Learns what the words of one column say about the targets. */
#ifndef BASIS_WORDS_WORD_SCORES_H
#define BASIS_WORDS_WORD_SCORES_H

#include "validation/plan.h"
#include "words/documents.h"

/* The rows in the order of their folds, with the targets that word scores estimate. */
typedef struct word_targets {
    dataset rows;
    folds split;
    const double *weights;
    dense targets; /* centred */
} word_targets;

/* In scratch memory. */
word_targets word_targets_of(job *work, const dataset *rows, grouping together, uint64_t seed);

/* Returns NULL unless the words help, or are `forced`. Otherwise returns the mean of the folds'
 * fits, and writes to `held_out` each row's scores from the fit that did not see it. */
lexicon *learn_words(job *work, const word_targets *on, size_t column, const factor *texts,
                     size_t most_bytes, bool forced, dense held_out);

#endif
