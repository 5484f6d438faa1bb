/* Cells that lie more than 2³² elements apart, in a mapping that has memory only where it is used.
 */
#define _GNU_SOURCE
#include <sys/mman.h>

#include "sym_support.h"

enum { ROWS = 40, INPUTS = 3 };

static basis_matrix spread_out(dense source, char *origin, ptrdiff_t row_stride,
                               ptrdiff_t col_stride) {
    for (ptrdiff_t i = 0; i < ROWS; i++)
        for (ptrdiff_t j = 0; j < INPUTS; j++)
            memcpy(origin + i * row_stride + j * col_stride, &AT(source, (size_t)i, j),
                   sizeof(double));
    return (basis_matrix){origin, BASIS_FLOAT64, ROWS, INPUTS, row_stride, col_stride, NULL};
}

static void check_same_models(table rows, basis_matrix far) {
    const basis_data data = {&far, view_of(rows.y), NULL, NULL};
    const char *settings = "n_components=16", *budget = "population: 8 generations: 1";
    dense out = zeros(ROWS, 1);

    basis_document *params = parse_params(settings);
    basis_model *near_model = fit(BASIS_REGRESSOR, settings, rows, 1), *model;
    CHECK_OK(basis_fit(BASIS_REGRESSOR, params, &data, NULL, &model));
    CHECK(same_bytes(save(model, true), save(near_model, true)));
    CHECK_OK(basis_evaluate(model, BASIS_SCORES, &far, NULL, out.at));
    CHECK_BELOW(largest_difference(out, evaluate(model, BASIS_SCORES, rows.x)), 0);
    basis_model_free(model);
    basis_model_free(near_model);
    basis_document_free(params);

    basis_document *given = parse_document("{%s}", budget);
    basis_sym_model *formula;
    CHECK_OK(basis_sym_fit(BASIS_REGRESSOR, given, &data, NULL, &formula));
    CHECK(same_bytes(sym_saved(formula), sym_fitted_bytes(BASIS_REGRESSOR, budget, rows, 1)));
    basis_sym_model_free(formula);
    basis_document_free(given);
}

void run_tests(void) {
    const ptrdiff_t GIB = (ptrdiff_t)1 << 30, size = 41 * GIB;
    char *space = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(space != MAP_FAILED);
    table rows = draw_law(ROWS, 0.01);
    check_same_models(rows, spread_out(rows.x, space, GIB, 8));
    check_same_models(rows, spread_out(rows.x, space, 8, 20 * GIB));
    check_same_models(rows, spread_out(rows.x, space + 40 * GIB, -GIB, 8));
}
