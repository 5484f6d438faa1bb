#include "data/dataset.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/levels.h"
#include "data/recognition.h"
#include "data/table.h"

double dataset_cell(const dataset *rows, size_t row, size_t column) {
    size_t source = dataset_source_row(rows, row);
    if (rows->readers)
        return reader_cell(&rows->readers[column], source);
    return column < rows->x->cols ? matrix_at(rows->x, source, column) : NAN;
}

void dataset_column(const dataset *rows, size_t first, size_t count, size_t column, double *cells) {
    column_reader from = rows->readers ? rows->readers[column] : (column_reader){.missing = NAN};
    if (!rows->readers && column < rows->x->cols)
        from.source = matrix_column(rows->x, column);
    if (from.source.codes && !from.source.data && from.source.type != BASIS_INTEGERS)
        for (size_t i = 0; i < count; i++) {
            int32_t code = from.source.codes[dataset_source_row(rows, first + i)];
            cells[i] = code >= 0 ? from.by_code[code] : from.missing;
        }
    else if (from.source.data && !from.source.codes && !rows->index)
        column_numbers(&from.source, first, count, cells);
    else
        for (size_t i = 0; i < count; i++)
            cells[i] = reader_cell(&from, dataset_source_row(rows, first + i));
}

void dataset_cells(const dataset *rows, size_t row, double *cells) {
    if (!rows->readers)
        matrix_read_row(rows->x, dataset_source_row(rows, row), cells);
    for (size_t column = 0; rows->readers && column < rows->x->cols; column++)
        cells[column] = dataset_cell(rows, row, column);
}

void dataset_cells_and_scores(const dataset *rows, size_t row, double *cells) {
    for (size_t c = 0; c < schema_cells(rows->schema); c++)
        cells[c] = dataset_cell(rows, row, c);
}

void dataset_inputs(const dataset *rows, size_t row, double *inputs) {
    if (rows->encoder)
        rows->encoder->row(rows->encoder, rows, row, inputs);
    else
        dataset_cells(rows, row, inputs);
}

double dataset_input(const dataset *rows, size_t row, size_t j) {
    return rows->encoder ? rows->encoder->cell(rows->encoder, rows, row, j)
                         : dataset_cell(rows, row, j);
}

static double label_of(const dataset *rows, size_t row) {
    return matrix_at(rows->y, dataset_source_row(rows, row), 0);
}

size_t dataset_class(const dataset *rows, size_t row) {
    return sorted_position(rows->classes, rows->outputs, label_of(rows, row));
}

void dataset_targets(const dataset *rows, size_t row, double *targets) {
    if (rows->classes) {
        memset(targets, 0, rows->outputs * sizeof *targets);
        targets[dataset_class(rows, row)] = 1;
    } else if (rows->y) {
        matrix_read_row(rows->y, dataset_source_row(rows, row), targets);
    }
}

double dataset_weight(const dataset *rows, size_t row) {
    if (rows->row_weights)
        return rows->row_weights[row];
    double weight = rows->weights ? matrix_at(rows->weights, dataset_source_row(rows, row), 0) : 1;
    return rows->class_weights ? weight * rows->class_weights[dataset_class(rows, row)] : weight;
}

static bool drop_weightless_rows(job *work, dataset *rows) {
    size_t kept = 0;
    double total = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        double weight = dataset_weight(rows, row);
        if (weight < 0)
            return job_reject(work, "the sample weight at row %zu is %g; weights must be >= 0", row,
                              weight);
        kept += weight > 0;
        total += weight;
    }
    if (!isfinite(total))
        return job_reject(work, "the sample weights must have a finite sum");
    if (kept == rows->rows || !job_ok(work))
        return job_ok(work);
    size_t *index = scratch_new(work, kept, 1, sizeof *index);
    if (!index)
        return false;
    for (size_t row = 0, next = 0; next < kept; row++)
        if (dataset_weight(rows, row) > 0)
            index[next++] = dataset_source_row(rows, row);
    rows->index = index;
    rows->rows = kept;
    return true;
}

static bool check_shape(job *work, const basis_matrix *matrix, const char *name, size_t rows,
                        size_t max_cols) {
    if (matrix->rows != rows)
        return job_reject(work, "%s has %zu rows, but X has %zu", name, matrix->rows, rows);
    if (matrix->cols < 1 || matrix->cols > max_cols)
        return job_reject(work, "%s has %zu columns; it must have at least 1 and at most %zu", name,
                          matrix->cols, max_cols);
    return job_ok(work);
}

/* Replaces the matrix with one of numbers, if it has text. */
static bool read_companion(job *work, const basis_matrix **matrix, const char *name,
                           const basis_matrix *x, size_t max_cols, spelling_form *form) {
    return check_shape(work, *matrix, name, x->rows, max_cols) &&
           (*matrix = matrix_read_numbers(work, *matrix, name, x, form)) &&
           matrix_check_finite(work, *matrix, name);
}

bool dataset_check_width(job *work, const basis_matrix *x) {
    return check_shape(work, x, "X", x->rows, MAX_INPUTS);
}

bool dataset_open(job *work, const basis_data *data, dataset *rows) {
    return dataset_check_width(work, data->x) && matrix_check_finite(work, data->x, "X") &&
           dataset_open_rows(work, data, rows);
}

bool dataset_read_groups(job *work, dataset *rows, const basis_matrix *groups) {
    if (!groups || !check_shape(work, groups, "groups", rows->x->rows, 1))
        return job_ok(work);
    size_t *numbers = scratch_new(work, groups->rows, 1, sizeof *numbers);
    scratch_mark mark = scratch_top(work);
    basis_column column = matrix_column(groups, 0);
    factor found = factor_of(work, &column, rows);
    tally all = tally_of(work, &found);
    size_t *met = scratch_new(work, all.count, 1, sizeof *met); /* a text's group, plus one */
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        size_t source = dataset_source_row(rows, row),
               text = all.by_code[factor_code(&found, source)];
        if (isinf(column_number(&column, source)))
            job_reject(work, "groups has infinity at row %zu; every value must be finite", source);
        if (!met[text] || all.texts[text].length == 0)
            met[text] = ++rows->group_count;
        numbers[source] = met[text] - 1;
    }
    rows->groups = numbers;
    scratch_release(work, mark);
    return job_ok(work);
}

bool dataset_open_rows(job *work, const basis_data *data, dataset *rows) {
    return dataset_open_later_rows(work, data, NULL, rows);
}

bool dataset_open_later_rows(job *work, const basis_data *data, const schema *earlier,
                             dataset *rows) {
    const basis_matrix *x = data->x;
    *rows = (dataset){.x = x,
                      .y = data->y,
                      .weights = data->weights,
                      .rows = x->rows,
                      .inputs = x->cols,
                      .outputs = data->y ? data->y->cols : 0,
                      .target_form = earlier ? earlier->target_form : FORM_PLAIN};
    return dataset_check_width(work, x) &&
           (!data->y || read_companion(work, &rows->y, "y", x, MAX_OUTPUTS, &rows->target_form)) &&
           (!data->weights ||
            (read_companion(work, &rows->weights, CALLERS_NAME("sample_weight", "sampleWeight"), x,
                            1, &(spelling_form){FORM_PLAIN}) &&
             drop_weightless_rows(work, rows)));
}

bool dataset_require_rows(job *work, const dataset *rows) {
    if (rows->x->rows == 0)
        return job_reject(work, "X is empty: it has 0 rows, and at least 1 is required");
    return rows->rows > 0 ||
           job_reject(work, "every sample weight is zero; at least one must be positive");
}

static bool check_labels(job *work, const dataset *rows) {
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++)
        if (!is_label(label_of(rows, row)))
            return job_reject(work,
                              "y has %.15g at row %zu; class labels must be whole numbers within "
                              "int32, not continuous values",
                              label_of(rows, row), dataset_source_row(rows, row));
    return job_ok(work);
}

bool dataset_find_classes(job *work, dataset *rows) {
    double *classes = scratch_uninitialised(work, MAX_OUTPUTS, 1, sizeof *classes);
    if (!classes || !check_labels(work, rows))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        double label = label_of(rows, row);
        size_t at = sorted_position(classes, count, label);
        if (at < count && classes[at] == label)
            continue;
        if (count == MAX_OUTPUTS)
            return job_reject(work, "y has more than %d classes", MAX_OUTPUTS);
        memmove(classes + at + 1, classes + at, (count++ - at) * sizeof *classes);
        classes[at] = label + 0.0; /* never -0 */
    }
    rows->classes = classes;
    rows->outputs = count;
    return job_ok(work);
}

bool dataset_use_classes(job *work, dataset *rows, const double *classes, size_t count) {
    if (!check_labels(work, rows))
        return false;
    rows->classes = classes;
    rows->outputs = count;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        size_t at = dataset_class(rows, row);
        if (at == count || classes[at] != label_of(rows, row))
            return job_reject(work,
                              "y has the label %.0f at row %zu, which is not among the classes",
                              label_of(rows, row), dataset_source_row(rows, row));
    }
    return job_ok(work);
}

bool dataset_weigh_classes(job *work, dataset *rows, const double *class_weights) {
    rows->class_weights = class_weights;
    return !class_weights || drop_weightless_rows(work, rows);
}

dataset dataset_subset(job *work, const dataset *rows, const size_t *chosen, size_t count,
                       const double *weights) {
    dataset subset = *rows;
    size_t *index = scratch_new(work, count, 1, sizeof *index);
    double *kept_weights = !weights && rows->row_weights ? scratch_doubles(work, count, 1) : NULL;
    subset.rows = job_ok(work) ? count : 0;
    for (size_t i = 0; i < subset.rows; i++) {
        index[i] = dataset_source_row(rows, chosen[i]);
        if (kept_weights)
            kept_weights[i] = rows->row_weights[chosen[i]];
    }
    subset.index = index;
    subset.row_weights = weights ? weights : kept_weights;
    return subset;
}

dataset dataset_range(job *work, const dataset *rows, size_t first, size_t count) {
    size_t *chosen = scratch_new(work, count, 1, sizeof *chosen);
    for (size_t i = 0; i < count && chosen; i++)
        chosen[i] = first + i;
    return dataset_subset(work, rows, chosen, count, NULL);
}

bool is_label(double value) {
    return value == floor(value) && value >= INT32_MIN && value <= INT32_MAX;
}
