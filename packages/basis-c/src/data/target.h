/* What a column asks for as a target, for callers that have a file and have not said. */
#ifndef BASIS_DATA_TARGET_H
#define BASIS_DATA_TARGET_H

#include "data/factor.h"

/* In scratch memory. */
typedef struct target_reading {
    bool has_classes;
    factor cells;
    bool *is_gap;   /* per value of `cells` */
    scalar *labels; /* likewise; NULL unless there are classes, and texts that name them */
} target_reading;

target_reading target_read(job *work, const basis_matrix *y);

static inline bool target_has_gap(const target_reading *target, size_t row) {
    int32_t code = factor_code(&target->cells, row);
    return code < 0 || target->is_gap[code];
}

#endif
