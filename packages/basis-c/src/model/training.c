#include "model/training.h"

#include <float.h>

#include "base/memory.h"
#include "base/order.h"
#include "data/class_weights.h"
#include "data/matrix.h"

static const double LEAST_LARGEST_WEIGHT = 1e-210;

bool reject_missing_targets(job *work, basis_kind kind) {
    return job_reject(work, "this %s requires y to be passed, but the target y is None",
                      kind == BASIS_TRANSFORMER ? "SWIM transformer" : KIND_NAMES[kind]);
}

/* Sorts the caller's classes, and returns their total weights if those came with them. */
static double *use_given_classes(job *work, const basis_matrix *given, dataset *rows) {
    size_t count = given->rows;
    if (given->cols < 1 || given->cols > 2 || count > MAX_OUTPUTS)
        job_reject(work, "classes must be one list of at most %d labels", MAX_OUTPUTS);
    weighted_value *pairs = scratch_new(work, count, 1, sizeof *pairs);
    double *classes = scratch_doubles(work, count, 2);
    if (!job_ok(work) || !matrix_check_finite(work, given, "classes"))
        return NULL;
    for (size_t c = 0; c < count; c++)
        pairs[c] = (weighted_value){matrix_at(given, c, 0), matrix_at(given, c, given->cols - 1)};
    sort_weighted(pairs, count);
    for (size_t c = 0; c < count; c++) {
        classes[c] = pairs[c].value + 0.0;
        classes[count + c] = pairs[c].weight;
        if (!is_label(classes[c]) || (c > 0 && classes[c] == classes[c - 1]))
            job_reject(work, "classes must be distinct whole numbers within int32; got %.15g",
                       classes[c]);
    }
    if (job_ok(work))
        dataset_use_classes(work, rows, classes, count);
    return given->cols == 2 ? classes + count : NULL;
}

static bool find_weighted_classes(job *work, const basis_params *params, dataset *rows) {
    if (!dataset_find_classes(work, rows))
        return false;
    if (params->class_weight_count == 0)
        return !setting_given(&params->given, PARAM_CLASS_WEIGHT) ||
               dataset_weigh_classes(work, rows, balanced_weights(work, rows, NULL));
    double *weights = mapped_weights(work, rows, params->class_weights, params->class_weight_count);
    size_t count = rows->outputs, kept = 0;
    if (!job_ok(work) || !dataset_weigh_classes(work, rows, weights))
        return false;
    /* A class of weight zero has lost its rows, and is a class no more. */
    for (size_t c = 0; c < count; c++)
        if (weights[c] > 0)
            weights[kept++] = weights[c];
    return kept == count || (dataset_require_rows(work, rows) && dataset_find_classes(work, rows));
}

static bool use_weighted_classes(job *work, const basis_params *params, const basis_matrix *classes,
                                 dataset *rows) {
    double *totals = use_given_classes(work, classes, rows), *weights = NULL;
    bool balanced = setting_given(&params->given, PARAM_CLASS_WEIGHT);
    if (balanced && !totals)
        job_reject(work, "'balanced' class weights need every row at once; to fit in batches, give "
                         "a mapping from labels to weights");
    if (job_ok(work) && (balanced || params->class_weight_count))
        weights = balanced ? balanced_weights(work, rows, totals)
                           : mapped_weights(work, rows, params->class_weights,
                                            params->class_weight_count);
    return job_ok(work) && dataset_weigh_classes(work, rows, weights) &&
           dataset_require_rows(work, rows);
}

/* Lighter rows than these would underflow alpha, and the sums of squares that it stands beside. */
static bool require_weight(job *work, const dataset *rows) {
    double largest = dataset_is_weighted(rows) ? 0 : 1;
    for (size_t row = 0; row < rows->rows && largest < LEAST_LARGEST_WEIGHT; row++)
        largest = fmax(largest, dataset_weight(rows, row));
    return largest >= LEAST_LARGEST_WEIGHT ||
           job_reject(work,
                      "the largest weight is %g, and must be at least %g; rescale the weights",
                      largest, LEAST_LARGEST_WEIGHT);
}

/* The coefficients for such targets would have only a few digits. */
static bool refuse_subnormal_targets(job *work, const dataset *rows) {
    for (size_t r = 0; r < rows->outputs && job_ok(work); r++) {
        double largest = 0;
        for (size_t row = 0; row < rows->rows && largest < DBL_MIN; row++)
            largest = fmax(largest, fabs(matrix_at(rows->y, dataset_source_row(rows, row), r)));
        if (largest > 0 && largest < DBL_MIN)
            job_reject(work,
                       "column %zu of y reaches only %g, where float64 has few digits; rescale it",
                       r, largest);
    }
    return job_ok(work);
}

bool training_open(job *work, const basis_params *params, const basis_data *data,
                   const basis_matrix *classes, dataset *rows) {
    const settings *set = &params->given;
    bool supervised =
        set->kind != BASIS_TRANSFORMER || setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM);
    basis_data used = {data->x, supervised ? data->y : NULL, data->weights};
    if (supervised && !data->y)
        return reject_missing_targets(work, set->kind);
    if (!settings_check(work, set) || !dataset_open(work, &used, rows) ||
        !dataset_require_rows(work, rows))
        return false;
    if (!supervised || setting_is(set, PARAM_TASK, TASK_REGRESSION))
        return require_weight(work, rows) && refuse_subnormal_targets(work, rows);
    if (!(classes ? use_weighted_classes(work, params, classes, rows)
                  : find_weighted_classes(work, params, rows)) ||
        !require_weight(work, rows))
        return false;
    return set->kind == BASIS_TRANSFORMER || rows->outputs > 1 ||
           job_reject(work,
                      "y has only one class of positive weight; a classifier needs at least 2");
}
