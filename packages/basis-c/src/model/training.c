#include "model/training.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "base/order.h"

bool reject_missing_targets(job *work, basis_kind kind) {
    return job_reject(work, "this %s requires y to be passed, but the target y is None",
                      kind == BASIS_TRANSFORMER ? "SWIM transformer" : KIND_NAMES[kind]);
}

bool require_rows(job *work, const dataset *rows) {
    if (rows->x->rows == 0)
        return job_reject(work, "X is empty: it has 0 rows, and at least 1 is required");
    return rows->rows > 0 ||
           job_reject(work, "every sample weight is zero; at least one must be positive");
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

static double *balanced_weights(job *work, const dataset *rows, const double *known_totals) {
    size_t count = rows->outputs;
    double *weights =
        known_totals ? scratch_copy(work, known_totals, count) : scratch_doubles(work, count, 1);
    if (!weights)
        return NULL;
    for (size_t row = 0; row < rows->rows && !known_totals; row++)
        weights[dataset_class(rows, row)] += dataset_weight(rows, row);
    double mean = 0;
    for (size_t c = 0; c < count; c++)
        mean += weights[c] / (double)count;
    for (size_t c = 0; c < count; c++)
        weights[c] = weights[c] > 0 ? mean / weights[c] : 1;
    return weights;
}

static double *mapped_weights(job *work, const basis_params *params, const dataset *rows) {
    double *weights = scratch_doubles(work, rows->outputs, 1);
    if (!weights)
        return NULL;
    for (size_t c = 0; c < rows->outputs; c++)
        weights[c] = 1;
    const struct class_weight *stranger = NULL;
    size_t matched = 0;
    for (size_t i = 0; i < params->class_weight_count; i++) {
        const struct class_weight *entry = &params->class_weights[i];
        size_t c = sorted_position(rows->classes, rows->outputs, entry->label);
        if (c < rows->outputs && rows->classes[c] == entry->label) {
            weights[c] = entry->weight;
            matched++;
        } else {
            stranger = entry;
        }
    }
    /* A fold may lack a class. Beside a class that has no entry, it is more likely a slip. */
    if (stranger && matched < rows->outputs)
        job_reject(work, "%s names %d, which is not a label in y",
                   CALLERS_NAME("class_weight", "classWeight"), (int)stranger->label);
    return weights;
}

static bool find_weighted_classes(job *work, const basis_params *params, dataset *rows) {
    if (!dataset_find_classes(work, rows))
        return false;
    if (params->class_weight_count == 0)
        return !setting_given(&params->given, PARAM_CLASS_WEIGHT) ||
               dataset_weigh_classes(work, rows, balanced_weights(work, rows, NULL));
    double *weights = mapped_weights(work, params, rows);
    size_t count = rows->outputs, kept = 0;
    if (!job_ok(work) || !dataset_weigh_classes(work, rows, weights))
        return false;
    /* A class of weight zero has lost its rows, and is a class no more. */
    for (size_t c = 0; c < count; c++)
        if (weights[c] > 0)
            weights[kept++] = weights[c];
    return kept == count || (require_rows(work, rows) && dataset_find_classes(work, rows));
}

static bool use_weighted_classes(job *work, const basis_params *params, const basis_matrix *classes,
                                 dataset *rows) {
    double *totals = use_given_classes(work, classes, rows), *weights = NULL;
    bool balanced = setting_given(&params->given, PARAM_CLASS_WEIGHT);
    if (balanced && !totals)
        job_reject(work, "'balanced' class weights need every row at once; to fit "
                         "in batches, give "
                         "a mapping from labels to weights");
    if (job_ok(work) && (balanced || params->class_weight_count))
        weights =
            balanced ? balanced_weights(work, rows, totals) : mapped_weights(work, params, rows);
    return job_ok(work) && dataset_weigh_classes(work, rows, weights) && require_rows(work, rows);
}

bool training_open(job *work, const basis_params *params, const basis_data *data,
                   const basis_matrix *classes, dataset *rows) {
    const settings *set = &params->given;
    bool supervised =
        set->kind != BASIS_TRANSFORMER || setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM);
    basis_data used = {data->x, supervised ? data->y : NULL, data->weights};
    if (supervised && !data->y)
        return reject_missing_targets(work, set->kind);
    if (!settings_check(work, set) || !dataset_open(work, &used, rows) || !require_rows(work, rows))
        return false;
    if (!supervised || setting_is(set, PARAM_TASK, TASK_REGRESSION))
        return true;
    if (!(classes ? use_weighted_classes(work, params, classes, rows)
                  : find_weighted_classes(work, params, rows)))
        return false;
    return set->kind == BASIS_TRANSFORMER || rows->outputs > 1 ||
           job_reject(work, "y has only one class of positive weight; a "
                            "classifier needs at least 2");
}
