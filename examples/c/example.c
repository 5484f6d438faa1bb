/* Fits y = x², saves the model as a payload, and predicts with the reopened copy. */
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

static basis_matrix column(const double *values, size_t rows) {
    return (basis_matrix){values, BASIS_FLOAT64, rows, 1, sizeof *values, sizeof *values};
}

int main(void) {
    double xs[ROWS], ys[ROWS];
    for (int i = 0; i < ROWS; i++) {
        xs[i] = i / 25.0;
        ys[i] = xs[i] * xs[i];
    }
    basis_matrix x = column(xs, ROWS), y = column(ys, ROWS);

    basis_params *params = basis_params_new(BASIS_REGRESSOR);
    check(basis_params_set_text(params, "method", "rff"));
    basis_model *fitted, *reopened;
    check(basis_fit(params, &(basis_data){&x, &y, NULL}, NULL, &fitted));

    uint8_t *payload;
    size_t size;
    check(basis_save(fitted, 0, &payload, &size));
    check(basis_load(payload, size, NULL, &reopened));

    double at = 1.5, prediction;
    basis_matrix query = column(&at, 1);
    check(basis_evaluate(reopened, BASIS_PREDICTIONS, &query, NULL, &prediction));
    printf("basis %s: f(%g) = %.2f\n", basis_version(), at, prediction);

    basis_free(payload);
    basis_model_free(reopened);
    basis_model_free(fitted);
    basis_params_free(params);
}
