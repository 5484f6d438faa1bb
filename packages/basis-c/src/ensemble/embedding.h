/* Chooses coordinates for a workset's variables. A column with many levels is placed by each
 * level's mean target, and a row's own coordinate comes from the folds that lack it. */
#ifndef BASIS_ENSEMBLE_EMBEDDING_H
#define BASIS_ENSEMBLE_EMBEDDING_H

#include "ensemble/workset.h"
#include "maps/coordinates.h"

typedef struct embedding {
    coordinates axes; /* for coordinates_free */
    dense points;     /* scratch: rows × coordinates */
    size_t *owners;   /* scratch: each coordinate's variable */
} embedding;

embedding embedding_new(job *work, const workset *w);

#endif
