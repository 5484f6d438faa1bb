/* What the default model remembers of its training rows, so that it can explain itself without
 * them. All of it is means and quantiles of one column at a time. */
#ifndef BASIS_RESPONSE_PROFILE_H
#define BASIS_RESPONSE_PROFILE_H

#include "members/member.h"
#include "response/census.h"

enum { PROFILE_QUANTILES = 9, PROFILE_MEDIAN = 4 };
/* Enough to place the outer levels within a third of their distance from the ends. */
enum { QUANTILE_ROWS = 1024 };

extern const double PROFILE_LEVELS[PROFILE_QUANTILES];

/* What new rows are checked against: shares of the training rows, each row counted once. All are
 * multiples of SHARE_STEP, rounded up so that what is rare does not become unknown. */
typedef struct usual_shares {
    double gaps, unfamiliar;           /* as in a census */
    double at_most[PROFILE_QUANTILES]; /* of the cells that are no gap; zeros for a category */
    double leeway; /* how far weights and copies move any share, since new rows may follow either
                      form */
} usual_shares;

#define SHARE_STEP 0x1p-12

/* Its *slots* are its quantiles and a gap, or else its levels. */
typedef struct column_profile {
    size_t column;
    double quantiles[PROFILE_QUANTILES], gap_share; /* zeros for a category */
    double *means;     /* per score: the mean contribution, measured from the typical row */
    double *errors;    /* slots × error_width: the standard error of the column's effect */
    double importance; /* its share of the mean sizes of contributions, as a float32 */
    usual_shares usual;
} column_profile;

typedef struct profile {
    size_t count;
    column_profile *each; /* in the order of the columns; a wide table's unused ones are left out */
    size_t error_width;   /* a regressor's outputs, or 1 */
    double *held_out_errors; /* error_width: RMSE or log loss; NAN if no rows were held out */
    double shares[MEMBER_ROLES];
    /* The independent rows behind the usual shares. 0 for a file that an older release wrote, which
     * has neither those nor importances. */
    size_t counted_rows;
} profile;

/* Has the quantiles of every column in a sample of the rows, and zeros for the rest. */
profile profile_new(job *work, const dataset *rows, size_t scores, size_t error_width);
/* Sets the usual shares. `distinct` has the same rows without their copies. */
void profile_count(job *work, profile *all, const dataset *rows, const dataset *distinct);
/* Keeps check(X) silent about a column that only numbers the rows. Needs the importances. */
void profile_excuse_ids(profile *all, const dataset *rows);
void profile_free(profile *all);
/* NULL if the column has none. */
column_profile *profile_find(const profile *all, size_t column);

/* Sets its quantiles and its share of gaps. */
void column_profile_measure(job *work, const dataset *rows, column_profile *of);
void column_profile_free(column_profile *of);
/* Its quantiles as cuts, and its range with a margin. */
census_plan column_profile_plan(const column_profile *of, const column_schema *column);

/* At most `most` rows, drawn by their weights, and then all of one weight. In scratch memory. */
dataset profile_sample(job *work, const dataset *rows, size_t most);

static inline size_t profile_slots(const column_schema *column) {
    return column_has_levels(column) ? column->levels : PROFILE_QUANTILES + 1;
}

/* The cell that a slot stands for. */
static inline double profile_cell(const column_profile *of, const schema *columns, size_t slot) {
    return column_has_levels(&columns->column[of->column]) ? (double)slot
           : slot < PROFILE_QUANTILES                      ? of->quantiles[slot]
                                                           : NAN;
}

#endif
