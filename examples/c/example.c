/* Fits a table of numbers and text, saves the model as a payload, and scores one record with the
 * reopened copy. */
#include <basis.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 101 };

static void check(basis_status status) {
    if (status != BASIS_OK) {
        fprintf(stderr, "%s\n", basis_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    /* y is x², and 10 more in the south. */
    double xs[ROWS], ys[ROWS];
    int32_t regions[ROWS];
    for (int i = 0; i < ROWS; i++) {
        xs[i] = i / 25.0;
        regions[i] = i % 2;
        ys[i] = xs[i] * xs[i] + 10 * regions[i];
    }
    basis_column columns[] = {
        {.name = "x", .data = xs, .dtype = BASIS_FLOAT64, .stride = sizeof *xs},
        {.name = "region", .codes = regions, .texts = "north\0south", .text_count = 2}};
    basis_matrix table = {.rows = ROWS, .cols = 2, .columns = columns};
    basis_matrix y = {
        .data = ys, .dtype = BASIS_FLOAT64, .rows = ROWS, .cols = 1, .row_stride = sizeof *ys};

    basis_document *params = basis_document_new();
    check(params ? basis_document_add(params, NULL, BASIS_OBJECT, NULL, 0) : BASIS_RESOURCE_LIMIT);
    check(basis_document_add(params, "method", BASIS_TEXT, "rff", 0));
    check(basis_document_add(params, NULL, BASIS_END, NULL, 0));
    basis_model *fitted, *reopened;
    check(basis_fit(BASIS_REGRESSOR, params, &(basis_data){.x = &table, .y = &y}, NULL, &fitted));

    uint8_t *payload;
    size_t size;
    check(basis_save(fitted, 0, &payload, &size));
    check(basis_load(NULL, payload, size, &reopened));

    /* Columns are found by name, in any order. */
    double at = 1.5, prediction;
    basis_column cells[] = {
        {.name = "region", .codes = &(int32_t){0}, .texts = "North", .text_count = 1},
        {.name = "x", .data = &at, .dtype = BASIS_FLOAT64}};
    basis_matrix record = {.rows = 1, .cols = 2, .columns = cells};
    check(basis_evaluate(reopened, BASIS_PREDICTIONS, &record, NULL, &prediction));
    printf("basis %s: f(%g) = %.2f\n", basis_version(), at, prediction);

    basis_free(payload);
    basis_model_free(reopened);
    basis_model_free(fitted);
    basis_document_free(params);
}
