/* Shares out a text's contribution among its words. */
#ifndef BASIS_MODEL_WORD_SHARES_H
#define BASIS_MODEL_WORD_SHARES_H

#include "model/model.h"

typedef struct word_share {
    slice word;     /* folded */
    double *values; /* per score */
} word_share;

/* In scratch memory. Row i has the shares from starts[i] to starts[i + 1], one for each distinct
 * word, in the order of the text. */
typedef struct word_shares {
    size_t *starts;
    word_share *each;
} word_shares;

/* For a column that has a lexicon. `contributions` are those of explain_rows. */
word_shares share_among_words(job *work, const basis_model *model, const dataset *rows,
                              size_t column, const double *contributions);
/* Those contributions, in scratch memory. */
double *all_contributions(job *work, const basis_model *model, const dataset *rows);

/* The words that move the scores of some rows most, in all. In scratch memory. */
typedef struct strong_words {
    size_t count;
    slice *words;
    double *shares; /* of the rows that have each */
    dense values;   /* its mean share in those rows */
} strong_words;

strong_words strongest_words(job *work, const basis_model *model, const dataset *rows,
                             size_t column);

#endif
