#include "learners/kernel/regression.h"

#include <string.h>

#include "data/matrix.h"
#include "learners/effects/trends.h"

const basis_matrix *regression_matrix(job *work, dense values) {
    return matrix_in_scratch(work,
                             matrix_of_rows(values.at, values.rows, values.cols, values.step));
}

dataset regression_of(job *work, dense points, dense targets, const double *weights) {
    return (dataset){.x = regression_matrix(work, points),
                     .y = regression_matrix(work, targets),
                     .rows = points.rows,
                     .inputs = points.cols,
                     .outputs = targets.cols,
                     .row_weights = weights};
}

void regression_targets(const training_set *w, const effect_sum *lines, size_t row,
                        double *targets) {
    const dataset *rows = w->all_rows;
    size_t outputs = w->on.targets.cols;
    memset(targets, 0, outputs * sizeof *targets);
    if (lines)
        add_lines(lines, rows, row, targets);
    for (size_t r = 0; r < outputs; r++) {
        size_t output = w->first_output + r;
        if (rows->classes) {
            targets[r] = (dataset_class(rows, row) == output) - base_mean(&w->on, r);
            continue;
        }
        double y = matrix_at(rows->y, dataset_source_row(rows, row), output);
        targets[r] =
            (w->scales[r] > 0 ? (y / 2 - w->centres[r] / 2) / w->scales[r] * 2 : 0) - targets[r];
    }
}

double regression_weight_factor(const training_set *w) {
    double all = 0, own = 0;
    for (size_t i = 0; i < w->all_rows->rows; i++)
        all += dataset_weight(w->all_rows, i) / (double)w->all_rows->rows;
    for (size_t i = 0; i < w->rows.rows; i++)
        own += w->on.weights[i] / (double)w->rows.rows;
    return own / all;
}
