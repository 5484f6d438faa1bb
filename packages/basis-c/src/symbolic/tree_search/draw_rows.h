/* Priority sampling (Duffield, Lund and Thorup): a row of importance s gets the priority s/u, with
 * u uniform, and any number of the first rows is a sample. With τ the priority of the next, a row's
 * weight times max(1, τ/s) then estimates every weighted sum without bias. */
#ifndef BASIS_TREE_SEARCH_DRAW_ROWS_H
#define BASIS_TREE_SEARCH_DRAW_ROWS_H

#include "base/random.h"
#include "data/dataset.h"

typedef struct drawn_rows {
    size_t count, *rows;
    double *importances, *priorities; /* one priority more, which is 0 if no row is left */
} drawn_rows;

/* Up to `limit` rows, in scratch memory. Heavy rows come early, and with `by_class` so do those of
 * a rare class. The first `searched` have a second value of each column and of the target. */
drawn_rows draw_rows(job *work, const dataset *rows, const double *targets, bool by_class,
                     size_t limit, size_t searched, random_stream *stream);
/* That factor, for a row among the first `count`. */
double drawn_factor(const drawn_rows *drawn, size_t place, size_t count);

#endif
