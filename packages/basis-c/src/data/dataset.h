/* The rows that a fit sees: validated, and without those of weight zero. */
#ifndef BASIS_DATA_DATASET_H
#define BASIS_DATA_DATASET_H

#include "data/schema.h"

enum { MAX_INPUTS = 1 << 24, MAX_OUTPUTS = 1 << 16 };

typedef struct dataset dataset;
typedef struct row_encoder row_encoder;

/* Turns a row's cells into the inputs that a map sees. */
struct row_encoder {
    size_t width;
    void (*row)(const row_encoder *, const dataset *, size_t row, double *inputs);
    double (*cell)(const row_encoder *, const dataset *, size_t row, size_t j);
};

/* What the caller has said about columns. Each is counted from 1, and 0 is none. */
typedef struct column_roles {
    size_t time, exposure;
    bool timeless;
    const bool *as_words, *as_levels; /* per column */
} column_roles;

struct dataset {
    const basis_matrix *x, *y, *weights;
    size_t rows, inputs; /* the encoder's width, if there is one */
    size_t outputs;      /* columns of y, or the number of classes */
    const size_t *index; /* the caller's row behind each of ours; NULL if they are the same */

    spelling_form target_form; /* of y's texts, here or in earlier rows */

    const double *classes;       /* ascending; NULL unless y holds labels */
    const double *class_weights; /* a factor per class, or NULL */
    const double *row_weights;   /* per row of this set, replacing all other weights; or NULL */

    const schema *schema;                /* NULL for plain numbers, as a formula's search has */
    const struct column_reader *readers; /* per column; NULL if X is complete numbers */
    const row_encoder *encoder;          /* NULL if the inputs are X's own numbers */

    const int *directions; /* per column: 1 or −1 if the model must be monotone in it; or NULL */

    const struct column_roles
        *roles; /* NULL unless the rows are to be fitted by the default model */

    const size_t *groups; /* by the caller's row */
    size_t group_count;   /* 0 without groups */

    const struct remote_rows *remote; /* NULL unless these are a sample of rows on other machines */
};

/* Checks shapes, y and weights, and drops the rows of weight zero, which may leave none. X's cells
 * are left to table.h. Like all that follow, it keeps its arrays in the job's scratch memory. */
bool dataset_open_rows(job *work, const basis_data *data, dataset *rows);
/* The same for rows that follow those of a schema, whose y may have shown its decimal mark. */
bool dataset_open_later_rows(job *work, const basis_data *data, const schema *earlier,
                             dataset *rows);
/* The same for an X that must be complete numbers, and needs no schema. */
bool dataset_open(job *work, const basis_data *data, dataset *rows);
/* Fails unless X has a number of columns that a schema may have. */
bool dataset_check_width(job *work, const basis_matrix *x);
/* Numbers the groups, which may be NULL, in the order in which these rows first have them. */
bool dataset_read_groups(job *work, dataset *rows, const basis_matrix *groups);

/* Fails if X has no rows, or none of positive weight. */
bool dataset_require_rows(job *work, const dataset *rows);

/* Reads y as labels, and finds the classes, or checks y against those given. */
bool dataset_find_classes(job *work, dataset *rows);
bool dataset_use_classes(job *work, dataset *rows, const double *classes, size_t count);
/* Multiplies each row's weight by its class's factor, if there are any. */
bool dataset_weigh_classes(job *work, dataset *rows, const double *class_weights);

/* The given rows of a set, in that order; with new weights if there are any. */
dataset dataset_subset(job *work, const dataset *rows, const size_t *chosen, size_t count,
                       const double *weights);
dataset dataset_range(job *work, const dataset *rows, size_t first, size_t count);

static inline size_t dataset_source_row(const dataset *rows, size_t row) {
    return rows->index ? rows->index[row] : row;
}

static inline bool dataset_is_weighted(const dataset *rows) {
    return rows->weights || rows->class_weights || rows->row_weights;
}

/* Below group_count. A row whose group is missing has one of its own. A subset keeps the numbers
 * of the whole set, and without groups each row's is its position in the caller's X. */
static inline size_t dataset_group(const dataset *rows, size_t row) {
    size_t source = dataset_source_row(rows, row);
    return rows->groups ? rows->groups[source] : source;
}

/* Per column: a number, seconds or a level's index; NAN for a gap, or for an unknown level. A time
 * is on the local clock of its column. */
void dataset_cells(const dataset *rows, size_t row, double *cells);
double dataset_cell(const dataset *rows, size_t row, size_t column);
/* One column's cells for `count` rows from `first` on. */
void dataset_column(const dataset *rows, size_t first, size_t count, size_t column, double *cells);
/* The word scores too, which dataset_cell gives beyond the columns. Rows that are made of cells
 * need not have them, and then have NAN, which counts as a text without words. */
void dataset_cells_and_scores(const dataset *rows, size_t row, double *cells);
/* What a map sees. */
void dataset_inputs(const dataset *rows, size_t row, double *inputs);
double dataset_input(const dataset *rows, size_t row, size_t j);
/* y, or a 0/1 indicator of the class. */
void dataset_targets(const dataset *rows, size_t row, double *targets);
size_t dataset_class(const dataset *rows, size_t row);
double dataset_weight(const dataset *rows, size_t row);

/* The factor in a row's weight that is its class's. */
static inline double dataset_class_weight(const dataset *rows, size_t row) {
    return rows->class_weights ? rows->class_weights[dataset_class(rows, row)] : 1;
}

bool is_label(double value);

#endif
