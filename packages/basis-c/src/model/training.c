#include "model/training.h"

#include <float.h>

#include "base/memory.h"
#include "base/order.h"
#include "data/class_weights.h"
#include "data/inference.h"
#include "data/labels.h"
#include "data/names.h"
#include "ensemble/settings.h"
#include "model/decisions.h"
#include "model/monotonic.h"

static const double LEAST_LARGEST_WEIGHT = 1e-210;

bool reject_missing_targets(job *work, basis_kind kind) {
    return job_reject(work, "this %s requires y to be passed, but the target y is None",
                      kind == BASIS_TRANSFORMER ? "SWIM transformer" : KIND_NAMES[kind]);
}

/* The codes of the labels in the first column of `classes`. */
static const basis_matrix *learn_given_classes(job *work, const basis_matrix *given,
                                               label_table *labels) {
    if (given->rows == 0)
        job_reject(work, "classes is empty; it must list every label");
    else if (given->cols < 1 || given->cols > 2)
        job_reject(work, "classes must be one list of labels");
    basis_matrix first = *given;
    first.cols = 1;
    return job_ok(work) ? labels_learn(work, &first, "classes", labels) : NULL;
}

/* Returns the classes' total weights, if those came with them. */
static double *use_given_classes(job *work, const basis_matrix *given, const basis_matrix *codes,
                                 dataset *rows) {
    dataset listed = {.y = codes, .rows = codes->rows};
    if (!dataset_find_classes(work, &listed))
        return NULL;
    double *totals = given->cols == 2 ? scratch_doubles(work, listed.outputs, 1) : NULL;
    for (size_t row = 0; row < listed.rows && totals; row++) {
        double total = totals[dataset_class(&listed, row)] += matrix_at(given, row, 1);
        if (!(total >= 0 && isfinite(total)))
            job_reject(work, "the total weight in row %zu of classes must be finite and >= 0", row);
    }
    /* As in a fit on all the rows, a label without weight has a code but is no class. */
    double *classes = scratch_doubles(work, listed.outputs, 1);
    size_t count = 0;
    for (size_t c = 0; c < listed.outputs && job_ok(work); c++) {
        if (totals && totals[c] == 0)
            continue;
        if (totals)
            totals[count] = totals[c];
        classes[count++] = listed.classes[c];
    }
    if (job_ok(work))
        dataset_use_classes(work, rows, classes, count);
    return totals;
}

static double *listed_weights(job *work, const parameters *params, const dataset *rows) {
    size_t count;
    const weighted_value *entries =
        labels_weigh(work, document_value(params->class_weights), &rows->schema->labels, &count);
    return mapped_weights(work, rows, entries, count);
}

static bool lists_weights(const parameters *params) {
    return params->class_weights && document_value(params->class_weights)->children > 0;
}

static bool find_weighted_classes(job *work, const parameters *params, dataset *rows) {
    if (!dataset_find_classes(work, rows))
        return false;
    if (!lists_weights(params))
        return !setting_given(&params->given, PARAM_CLASS_WEIGHT) ||
               dataset_weigh_classes(work, rows, balanced_weights(work, rows, NULL));
    double *weights = listed_weights(work, params, rows);
    size_t count = rows->outputs, kept = 0;
    if (!job_ok(work) || !dataset_weigh_classes(work, rows, weights))
        return false;
    /* A class of weight zero has lost its rows, and is a class no more. */
    for (size_t c = 0; c < count; c++)
        if (weights[c] > 0)
            weights[kept++] = weights[c];
    return kept == count || (dataset_require_rows(work, rows) && dataset_find_classes(work, rows));
}

static bool use_weighted_classes(job *work, const parameters *params, const basis_matrix *classes,
                                 const basis_matrix *codes, dataset *rows) {
    double *totals = use_given_classes(work, classes, codes, rows), *weights = NULL;
    bool balanced = setting_given(&params->given, PARAM_CLASS_WEIGHT);
    if (balanced && !totals)
        job_reject(work, "'balanced' class weights need every row at once; to fit in batches, give "
                         "a mapping from labels to weights");
    if (job_ok(work) && (balanced || lists_weights(params)))
        weights =
            balanced ? balanced_weights(work, rows, totals) : listed_weights(work, params, rows);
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

bool check_loss_range(job *work, const settings *set, const dataset *rows, bool whole) {
    target_range range = loss_of(set)->targets;
    bool strict = range == TARGETS_POSITIVE;
    for (size_t r = 0; r < rows->outputs && range != TARGETS_ANY && job_ok(work); r++) {
        const char *name = PARAM_RULES[PARAM_LOSS].choices[setting_size(set, PARAM_LOSS)];
        double largest = 0;
        for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
            double y = matrix_at(rows->y, dataset_source_row(rows, row), r);
            if (y < 0 || (strict && y == 0))
                job_reject(work, "y has %g at row %zu; loss '%s' needs every value %s 0", y,
                           dataset_source_row(rows, row), name, strict ? "above" : "at least");
            largest = fmax(largest, y);
        }
        if (largest == 0 && whole)
            job_reject(work, "y is 0 in every row; loss '%s' needs a value above 0", name);
    }
    return job_ok(work);
}

static bool leave_out(job *work, size_t source_row, dataset *rows) {
    size_t *kept = scratch_new(work, rows->rows, 1, sizeof *kept), count = 0;
    for (size_t i = 0; i < rows->rows && kept; i++)
        if (dataset_source_row(rows, i) != source_row)
            kept[count++] = i;
    *rows = dataset_subset(work, rows, kept, count, NULL);
    return job_ok(work);
}

static bool open_rows(job *work, const schema *table, basis_data data, size_t left_out,
                      dataset *rows) {
    if (!job_ok(work) || !dataset_open_rows(work, &data, rows))
        return false;
    rows->schema = table;
    return (left_out == SIZE_MAX || leave_out(work, left_out, rows)) &&
           dataset_require_rows(work, rows);
}

static bool open_labelled(job *work, const parameters *params, basis_data data,
                          const basis_matrix *classes, size_t left_out, schema *table,
                          dataset *rows) {
    const basis_matrix *codes = classes ? learn_given_classes(work, classes, &table->labels) : NULL;
    data.y = classes ? labels_recall(work, data.y, &table->labels)
                     : labels_learn(work, data.y, "y", &table->labels);
    if (!open_rows(work, table, data, left_out, rows) ||
        !(classes ? use_weighted_classes(work, params, classes, codes, rows)
                  : find_weighted_classes(work, params, rows)) ||
        !require_weight(work, rows))
        return false;
    if (params->given.kind == BASIS_TRANSFORMER)
        label_table_free(&table->labels);
    return params->given.kind == BASIS_TRANSFORMER || rows->outputs > 1 ||
           job_reject(work,
                      "y has only one class of positive weight; a classifier needs at least 2");
}

schema *training_open(job *work, const parameters *params, const basis_data *data,
                      const basis_matrix *classes, dataset *rows) {
    return training_open_without(work, params, data, classes, SIZE_MAX, rows);
}

schema *training_open_without(job *work, const parameters *params, const basis_data *data,
                              const basis_matrix *classes, size_t left_out, dataset *rows) {
    const settings *set = &params->given;
    bool supervised =
        set->kind != BASIS_TRANSFORMER || setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM);
    basis_data used = *data;
    used.y = supervised ? data->y : NULL;
    if (supervised && !data->y)
        reject_missing_targets(work, set->kind);
    schema *table = dataset_check_width(work, data->x) ? schema_new(work, data->x->cols) : NULL;
    if (!table)
        return NULL;
    bool open = supervised && setting_is(set, PARAM_TASK, TASK_CLASSIFICATION)
                    ? open_labelled(work, params, used, classes, left_out, table, rows)
                    : open_rows(work, table, used, left_out, rows) && require_weight(work, rows) &&
                          refuse_subnormal_targets(work, rows);
    if (open && threshold_check(work, set, rows->outputs, ensemble_is_wanted(set, rows->outputs)) &&
        schema_take_names(work, table, rows->x) && monotonic_mark(work, params, rows) &&
        infer_schema(work, table, params, rows) && dataset_read_groups(work, rows, data->groups))
        return table;
    schema_release(table);
    return NULL;
}

basis_model *training_close(job *work, const parameters *params, schema *table,
                            basis_model *model) {
    if (model) {
        model->schema = schema_retain(table);
        model->given = parameters_copy(work, params);
    }
    schema_release(table);
    return model_if_ok(work, model);
}

bool training_code_batch(job *work, const basis_model *stream, basis_data *data) {
    if (!data->y)
        return reject_missing_targets(work, stream->resolved.kind);
    if (stream->classes)
        data->y = labels_recall(work, data->y, &stream->schema->labels);
    return refuse_groups(work, data);
}

bool training_check_batch(job *work, const basis_model *stream, dataset *rows) {
    if (stream->classes)
        return dataset_use_classes(work, rows, stream->classes, stream->outputs);
    return rows->outputs == stream->outputs ||
           job_reject(work, "y has %zu columns, but the model predicts %zu", rows->outputs,
                      stream->outputs);
}

bool refuse_groups(job *work, const basis_data *data) {
    return data->groups ? job_reject(work, "groups need every row at once; use fit") : job_ok(work);
}
