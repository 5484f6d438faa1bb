/* Tells apart the series of a table in which several rows share a time, such as the sales of each
 * shop and product. Their *keys* are the columns that, with the time, name one row. */
#ifndef BASIS_FORECAST_SERIES_H
#define BASIS_FORECAST_SERIES_H

#include "members/forecast_member.h"
#include "training/training_set.h"

typedef struct series_keys {
    size_t count;
    size_t variables[MAX_SERIES_KEYS]; /* of the training set */
    bool unique;                       /* whether nearly every row has a time and keys of its own */
} series_keys;

series_keys find_series_keys(job *work, const training_set *w, const training_variable *time);

/* Each row's series, in scratch memory. They are numbered from 0 to `count`. */
size_t *number_series(job *work, const training_set *w, series_keys keys, size_t *count);

#endif
