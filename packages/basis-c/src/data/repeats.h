/* Rows that are equal: whether they are copies of one observation, or equal by chance. A row id
 * makes no difference between rows here, since copies are often numbered afresh. */
#ifndef BASIS_DATA_REPEATS_H
#define BASIS_DATA_REPEATS_H

#include "data/dataset.h"

/* A table that was joined or appended to itself has each row fewer times than this. */
enum { MANY_COPIES = 4 };

typedef struct repeats {
    size_t count;       /* of distinct rows; 0 if they are too many to hold */
    size_t *first_rows; /* these two are per distinct row, in scratch memory */
    double *weights;
    size_t conflicts; /* rows whose every cell came before with other targets */
    bool by_chance;
} repeats;

repeats find_repeats(job *work, const dataset *rows);

/* Per column, in scratch memory: for each level, whether it stands on several observations. One
 * that does not may be a person's name, and no file may hold it. A negative cell is no level. */
bool **standing_levels(job *work, const dataset *rows);

/* Per column, in scratch memory: whether it has whole numbers or levels that no two rows share. */
bool *find_row_ids(job *work, const dataset *rows);

/* Gaps are equal, and so are 0 and −0. */
uint64_t hash_cells(const double *cells, size_t count);

#endif
