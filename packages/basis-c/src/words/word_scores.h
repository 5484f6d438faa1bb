/* Learns what the words of one column say about the targets. */
#ifndef BASIS_WORDS_WORD_SCORES_H
#define BASIS_WORDS_WORD_SCORES_H

#include "words/documents.h"
#include "validation/plan.h"

/* The rows in the order of their folds, with the targets that word scores estimate. */
typedef struct word_targets {
    dataset rows;
    folds split;
    const double *weights;
    dense targets; /* centred */
} word_targets;

/* In scratch memory. */
word_targets word_targets_of(job *work, const dataset *rows, grouping together, uint64_t seed);

/* Returns NULL unless the words help, or are `forced`. Otherwise `held_out`, which has a row for each
 * of the rows, gets the scores from the folds that lack it. The lexicon is those folds' mean. */
lexicon *learn_words(job *work, const word_targets *on, size_t column, const factor *texts,
                     size_t most_bytes, bool forced, dense held_out);

#endif
