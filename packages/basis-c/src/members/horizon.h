/* Rows in time order need two models: one to fill in between the times that training had, and a
 * more cautious one beyond them. A horizon says how much one of the two counts for a row. */
#ifndef BASIS_MEMBERS_HORIZON_H
#define BASIS_MEMBERS_HORIZON_H

#include <math.h>

#include "data/dataset.h"
#include "sections/sections.h"

/* Payloads store these numbers. */
typedef enum { SIDE_BOTH, SIDE_WITHIN, SIDE_BEYOND, SIDES } horizon_side;

/* The share passes from one side to the other over `ramp` after `last`, or before `first`. */
typedef struct horizon {
    horizon_side side;
    size_t column;
    double first, last, ramp;
} horizon;

/* `slope`, unless NULL, gets the share's derivative with respect to the column. */
static inline double horizon_share(const horizon *of, const dataset *rows, size_t row,
                                   double *slope) {
    double time = of->side == SIDE_BOTH ? NAN : dataset_cell(rows, row, of->column);
    double past = time > of->last ? time - of->last : time < of->first ? time - of->first : 0;
    double beyond = past != 0 ? fmin(fabs(past) / of->ramp, 1) : 0;
    double sign = of->side == SIDE_BEYOND ? 1 : -1;
    if (slope)
        *slope = beyond > 0 && beyond < 1 ? sign * copysign(1 / of->ramp, past) : 0;
    return of->side == SIDE_BEYOND ? beyond : 1 - beyond;
}

void horizon_write(writer *out, const horizon *of);
horizon horizon_read(reader *in, const schema *table);

#endif
