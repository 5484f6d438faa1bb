/* The JSON of what words contribute. basis.h defines it. */
#ifndef BASIS_API_WORDS_H
#define BASIS_API_WORDS_H

#include "base/json.h"
#include "model/model.h"

void describe_word_shares(writer *out, const basis_model *model, const basis_matrix *x);
/* As the effect of a column that has a lexicon. */
void describe_strong_words(writer *out, const basis_model *model, size_t column,
                           const basis_matrix *x);

#endif
