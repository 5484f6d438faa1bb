/* Chooses coordinates for a training set's variables.
 *
 * A variable with many levels is placed by each level's mean target. A row's own target must not
 * reach its coordinate, so that comes from the folds that lack the row. Nor may a validated fold's
 * targets reach the rows that it is predicted from, so each such fold has its own copy of these
 * coordinates, made without it. */
#ifndef BASIS_TRAINING_ENCODING_H
#define BASIS_TRAINING_ENCODING_H

#include "maps/coordinates.h"
#include "training/training_set.h"

/* More levels than this get no indicators, which would each add a dimension to a kernel. */
enum { MAX_INDICATORS = 4 };

/* All but the axes is in scratch memory. */
typedef struct encoding {
    coordinates axes; /* for coordinates_free */
    dense points;     /* rows × coordinates, for the fit on all rows */
    int *directions;  /* per coordinate, as a variable has them; NULL if all are free */
    /* Per coordinate: NULL, or if it is made from targets, every row's value for each validated
     * fold in turn. */
    float **by_fold;
} encoding;

encoding encoding_new(job *work, const training_set *w);

/* A fold's own value. The fold after the validated ones stands for the fit on all rows. */
static inline double encoding_at(const encoding *space, const folds *split, size_t fold, size_t row,
                                 size_t j) {
    return fold < split->validated && space->by_fold[j]
               ? space->by_fold[j][fold * space->points.rows + row]
               : dense_row(space->points, row)[j];
}

/* Gives a dataset whose X is the points a fold's own values of the listed coordinates, or of the
 * first `count` if none are listed. In scratch memory. */
const row_encoder *encoding_view(job *work, const encoding *space, const folds *split, size_t fold,
                                 const size_t *chosen, size_t count);

#endif
