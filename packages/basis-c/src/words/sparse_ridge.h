/* Many ridge regressions on the same documents, solved side by side. */
#ifndef BASIS_WORDS_SPARSE_RIDGE_H
#define BASIS_WORDS_SPARSE_RIDGE_H

#include "words/documents.h"

/* Each array has `width` values per text, one for each regression. */
typedef struct ridge_lanes {
    size_t width;
    float *weights; /* the sum of the weights of the text's rows that the lane is fitted on */
    float *sums;    /* and of their weighted targets */
    float *alphas;  /* per lane */
} ridge_lanes;

/* Zeroed, in scratch memory. The width is rounded up to what the solver works on at a time. */
ridge_lanes ridge_lanes_new(job *work, size_t texts, size_t width);

/* Returns tokens × width coefficients in scratch memory, each of which includes its token's rarity.
 * `scores` gets texts × width. */
float *sparse_ridge(job *work, const documents *texts, ridge_lanes lanes, float *scores);

#endif
