/* The levels of a category. Each is a text: a trimmed one, a number's digits, or "" for missing. */
#ifndef BASIS_DATA_LEVELS_H
#define BASIS_DATA_LEVELS_H

#include "data/factor.h"

enum { MAX_LEVELS = 1 << 20, MAX_LEVEL_BYTES = 1 << 20 };

typedef struct placed_slice {
    slice text;
    size_t place;
} placed_slice;

typedef struct level_set {
    size_t count;
    placed_slice *exact; /* a level's place is its index; ascending, unless the column is ordered */
    placed_slice *sorted; /* the same, ascending */
    placed_slice *loose;  /* the same, folded and with numbers spelt plainly, in their own order */
    double *shares;       /* of the training rows' weight; they sum to 1 */
    char *bytes;
} level_set;

void sort_placed(placed_slice *texts, size_t count);
/* Of a text that is among some sorted, distinct ones. */
size_t placed_position(const placed_slice *sorted, size_t count, slice text);

/* Copies the texts. The shares are left at 0. */
level_set *level_set_new(job *work, const slice *texts, size_t count);
void level_set_free(level_set *levels);
bool level_set_is_distinct(const level_set *levels);
/* The level that the text is, or else the only one that it loosely equals, or else NAN. A mark such
 * as "N/A" that is no level is read as a missing cell. */
double level_set_find(job *work, const level_set *levels, slice text);
/* Whether a trimmed text is read as a missing cell. */
bool level_set_reads_as_gap(job *work, const level_set *levels, slice text);
/* The text of a cell, in a column that has levels. That of a gap is empty. */
slice column_level(const column_schema *column, double cell);
bool same_levels(const column_schema *a, const column_schema *b);
/* Drops the other levels, and gives their shares to the rest. True if there were any. */
bool column_keep_levels(job *work, column_schema *column, const bool *kept);

enum { NUMBER_TEXT = 32 };

/* The level that a value would be. A number's is written into `room`. */
slice level_text(scalar value, char room[NUMBER_TEXT]);

/* For each value of a column of texts, whether it stands for a missing cell. "NA" among codes of
 * two capitals, or "-" beside "+", is a code like the others. In scratch memory. */
bool *find_gap_marks(job *work, const factor *column);

/* A factor whose values are merged where they are the same level. In scratch memory. */
typedef struct tally {
    size_t count;
    slice *texts;    /* ascending */
    size_t *rows;    /* per text */
    size_t *by_code; /* a text's position; index −1 is that of a missing cell */
} tally;

tally tally_of(job *work, const factor *column);

#endif
