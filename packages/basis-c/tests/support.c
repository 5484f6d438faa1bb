#include "support.h"

#include <stdlib.h>

#include "model/evaluate.h"

enum { SKIPPED = 77 };

job *test_job;

static int passes, failures;
static random_stream stream = {2024};

void record_check(bool passed, const char *file, int line, const char *text, double value) {
    passes += passed;
    if (!passed && failures++ < 20)
        printf("%s:%d: failed: %s (%g)\n", file, line, text, value);
    fflush(stdout);
}

double draw_normal(void) {
    return random_normal(&stream);
}

double draw_between(double low, double high) {
    return low + (high - low) * random_uniform(&stream);
}

size_t draw_size(size_t low, size_t high) {
    return low + (size_t)random_below(&stream, high - low + 1);
}

dense zeros(size_t rows, size_t cols) {
    return dense_of(scratch_doubles(test_job, rows, cols), rows, cols);
}

dense draw_matrix(size_t rows, size_t cols) {
    dense matrix = zeros(rows, cols);
    for (size_t i = 0; i < rows * cols; i++)
        matrix.at[i] = draw_normal();
    return matrix;
}

double worse(double error, double another) {
    return isnan(error) || error > another ? error : another;
}

double largest_difference(dense a, dense b) {
    double largest = a.rows == b.rows && a.cols == b.cols ? 0 : NAN;
    for (size_t i = 0; i < a.rows && !isnan(largest); i++)
        for (size_t j = 0; j < a.cols; j++)
            largest = worse(largest, fabs(AT(a, i, j) - AT(b, i, j)));
    return largest;
}

basis_document *parse_params(const char *text) {
    basis_document *params = basis_document_new();
    char name[32], value[32], *end;
    CHECK_OK(basis_document_add(params, NULL, BASIS_OBJECT, NULL, 0));
    for (int used; sscanf(text, " %31[^=]=%31s%n", name, value, &used) == 2; text += used) {
        double number = strtod(value, &end);
        basis_item type = *end ? BASIS_TEXT : strpbrk(value, ".e") ? BASIS_REAL : BASIS_INTEGER;
        CHECK_OK(basis_document_add(params, name, type, value, number));
    }
    CHECK_OK(basis_document_add(params, NULL, BASIS_END, NULL, 0));
    return params;
}

table draw_table(size_t rows, size_t inputs, size_t outputs, bool labels) {
    table drawn = {draw_matrix(rows, inputs), zeros(rows, labels ? 1 : outputs), {0}};
    for (size_t i = 0; i < rows; i++) {
        double best = -INFINITY;
        for (size_t r = 0; r < outputs; r++) {
            double value = sin(AT(drawn.x, i, r % inputs) + (double)r) +
                           0.3 * AT(drawn.x, i, (r + 1) % inputs) + 0.1 * draw_normal();
            if (!labels)
                AT(drawn.y, i, r) = value;
            else if (value > best)
                best = value, AT(drawn.y, i, 0) = (double)r;
        }
    }
    return drawn;
}

static dense some_rows(dense matrix, size_t first, size_t count) {
    return matrix.at ? dense_block(matrix, first, 0, count, matrix.cols) : matrix;
}

table table_rows(table whole, size_t first, size_t count) {
    return (table){some_rows(whole.x, first, count), some_rows(whole.y, first, count),
                   some_rows(whole.weights, first, count)};
}

basis_matrix matrix_of_doubles(const double *values, size_t rows, size_t cols) {
    return (basis_matrix){
        values,         BASIS_FLOAT64, rows, cols, (ptrdiff_t)(cols * sizeof *values),
        sizeof *values, NULL};
}

const basis_matrix *view_of(dense matrix) {
    basis_matrix *view = matrix.at ? scratch_new(test_job, 1, 1, sizeof *view) : NULL;
    if (view)
        *view = matrix_of_doubles(matrix.at, matrix.rows, matrix.cols);
    return view;
}

const basis_data *data_of(table rows) {
    basis_data *data = scratch_new(test_job, 1, 1, sizeof *data);
    *data = (basis_data){view_of(rows.x), view_of(rows.y), view_of(rows.weights), NULL};
    return data;
}

basis_model *fit(basis_kind kind, const char *text, table rows, int threads) {
    basis_document *params = parse_params(text);
    basis_model *model;
    CHECK_OK(basis_fit(kind, params, data_of(rows), &(basis_run){.threads = threads}, &model));
    basis_document_free(params);
    if (!model)
        exit(EXIT_FAILURE);
    return model;
}

dense evaluate(const basis_model *model, basis_output output, dense x) {
    dense result = zeros(x.rows, evaluation_cols(model, output));
    CHECK_OK(basis_evaluate(model, output, view_of(x), NULL, result.at));
    return result;
}

dense coefficients(const basis_model *model) {
    dense result = zeros(sum_width(&model->sum) + 1, model->outputs);
    CHECK_OK(basis_coefficients(model, NULL, result.at));
    return result;
}

payload save(const basis_model *model, bool with_state) {
    payload saved;
    uint8_t *bytes;
    CHECK_OK(basis_save(model, with_state, &bytes, &saved.size));
    saved.bytes = memcpy(scratch_new(test_job, saved.size, 1, 1), bytes, saved.size);
    basis_free(bytes);
    return saved;
}

bool same_bytes(payload a, payload b) {
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

int main(void) {
    if (!basis_isa())
        return SKIPPED;
    job work;
    job_begin(test_job = &work, NULL);
    run_tests();
    CHECK_OK(job_end(&work));
    printf("%s: %d checks held, %d did not\n", basis_isa(), passes, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
