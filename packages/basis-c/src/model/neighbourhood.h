/* Which rows of a digest are alike: near in their cells, and in what a model predicts for them. */
#ifndef BASIS_MODEL_NEIGHBOURHOOD_H
#define BASIS_MODEL_NEIGHBOURHOOD_H

#include "data/digest.h"
#include "linalg/dense.h"

/* The rows on each side, in the order of predictions, that may be a row's neighbours. */
enum { REACH = 64 };

/* A level or a flag that fewer rows have stays with them in a blend, or its effect would be lost.
 */
#define RARE_SHARE 0.05

typedef struct column_facts {
    double low, high;
    double gain;   /* to units of spread */
    double step;   /* of which all values are multiples, or 0 */
    double usual;  /* the value of all but rare cells, or NAN */
    size_t *sizes; /* the rows of each level; NULL unless a category */
} column_facts;

/* In scratch memory. */
typedef struct neighbourhood {
    const digest *rows;
    const column_facts *facts; /* per column of X, and then of y */
    const size_t *order;       /* the rows by class, and then by prediction */
} neighbourhood;

/* Also makes the digest forget each level that stands on one row and its copies, as a fit does.
 * There is no order yet. */
neighbourhood neighbourhood_new(job *work, digest *all);
/* `predictions` has each row's means, or each class's probability. */
void neighbourhood_sort(job *work, neighbourhood *near, dense predictions);

/* The row at this place in the order, and then its nearest distinct neighbours: of another class
 * only if its own has none. Returns how many there are. */
size_t neighbours_of(const neighbourhood *near, size_t place, const double **found, size_t most);

#endif
