/* The rows that a fit sees: validated, and without those of weight zero. */
#ifndef BASIS_DATA_DATASET_H
#define BASIS_DATA_DATASET_H

#include "base/job.h"

enum { MAX_INPUTS = 1 << 24, MAX_OUTPUTS = 1 << 16 };

typedef struct dataset {
    const basis_matrix *x, *y, *weights;
    size_t rows, inputs;
    size_t outputs;      /* columns of y, or the number of classes */
    const size_t *index; /* the caller's row behind each of ours; NULL if they are the same */

    const double *classes;       /* ascending; NULL unless y holds labels */
    const double *class_weights; /* a factor per class, or NULL */
    const double *row_weights;   /* per row of this set, replacing all other weights; or NULL */
} dataset;

/* Checks shapes, finiteness and weights, and drops the rows of weight zero, which may leave none.
 * Like all that follow, it keeps its arrays in the job's scratch memory. */
bool dataset_open(job *work, const basis_data *data, dataset *rows);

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

void dataset_inputs(const dataset *rows, size_t row, double *inputs);
/* y, or a 0/1 indicator of the class. */
void dataset_targets(const dataset *rows, size_t row, double *targets);
size_t dataset_class(const dataset *rows, size_t row);
double dataset_weight(const dataset *rows, size_t row);

bool is_label(double value);

#endif
