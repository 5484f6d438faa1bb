/* A column's distinct texts as a sparse matrix of their tokens. */
#ifndef BASIS_WORDS_DOCUMENTS_H
#define BASIS_WORDS_DOCUMENTS_H

#include "data/factor.h"
#include "data/lexicon.h"
#include "validation/folds.h"

/* A token or a whole text is kept only if this many rows have it, or groups if there are any. A
 * rarer one may be a person's name. */
enum { MIN_OBSERVATIONS = 3 };

/* In scratch memory, but for the lexicon, whose weights are still 0. */
typedef struct documents {
    lexicon *words; /* NULL if no token is common enough */
    size_t count;
    const int32_t *codes; /* by the caller's row, as a factor has them */
    /* Text d has its words and pairs from starts[2d], and its runs from there on to starts[2d + 2].
     */
    size_t *starts;
    uint32_t *tokens;
    float *gains; /* two per text, as a text_reader has them */
} documents;

/* `rows` are in the order of the folds. The commonest tokens are kept, up to `most_bytes` of file.
 */
documents documents_of(job *work, const dataset *rows, const folds *split, size_t column,
                       const factor *texts, size_t scores, size_t most_bytes);

#endif
