/* All that ridge needs to know about any number of rows. */
#ifndef BASIS_SOLVERS_SUMMARY_H
#define BASIS_SOLVERS_SUMMARY_H

#include "maps/map.h"

/* Payloads store these numbers. */
typedef enum { SUMMARY_TRIANGLE, SUMMARY_GRAM } summary_form;

/* Over the columns [raw features | targets]. */
typedef struct summary {
    summary_form form;
    double weight;
    /* The weighted mean is origin + mean: an offset of 1e12 then costs the mean no digits. */
    double *origin, *mean;
    /* The top `width` rows of the centred Gram matrix, on and above its diagonal, or of the
     * centred rows' QR factor. */
    dense moments;
} summary;

summary summary_new(job *work, summary_form form, size_t width, size_t outputs);
summary summary_copy(job *work, const summary *source);
void summary_free(summary *sums);

/* Anything in float32 needs the Gram form, and leaves non-finite moments if it overflows. */
typedef enum arithmetic {
    ALL_FLOAT64,
    FLOAT32_PRODUCTS, /* of features that are computed and centred in float64 */
    ALL_FLOAT32,
} arithmetic;

/* Adds `count` rows from `first` on. */
void summary_add_rows(job *work, summary *sums, const feature_map *map, arithmetic mode,
                      const dataset *rows, size_t first, size_t count);
/* Both must have the same form. */
void summary_merge(job *work, summary *sums, const summary *other);

#endif
