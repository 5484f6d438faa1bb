/* Chooses coordinates for a training set's variables. A column with many levels is placed by each
 * level's mean target, and a row's own coordinate comes from the folds that lack it. */
#ifndef BASIS_TRAINING_ENCODING_H
#define BASIS_TRAINING_ENCODING_H

#include "maps/coordinates.h"
#include "training/training_set.h"

typedef struct encoding {
    coordinates axes; /* for coordinates_free */
    dense points;     /* scratch: rows × coordinates */
    int *directions;  /* scratch: per coordinate, as a variable has them; NULL if all are free */
} encoding;

encoding encoding_new(job *work, const training_set *w);

#endif
