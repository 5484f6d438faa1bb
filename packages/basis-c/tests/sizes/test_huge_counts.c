/* More than 2³¹ rows in, and more than 2³¹ values out, in little real memory. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "model/model.h"
#include "support.h"

static const size_t PAST_INT32 = ((size_t)1 << 31) + 4096, WINDOW = (size_t)1 << 26;

static void *untouched_zeros(size_t bytes) {
    void *space = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(space != MAP_FAILED);
    return space;
}

/* y = 3x, which shows only in the rows after the first 2³¹. */
static void test_late_rows_count(void) {
    uint8_t *xs = untouched_zeros(PAST_INT32), *ys = untouched_zeros(PAST_INT32);
    for (size_t row = (size_t)1 << 31; row < PAST_INT32; row++)
        ys[row] = (uint8_t)(3 * (xs[row] = (uint8_t)(row % 8)));
    basis_matrix x = {xs, BASIS_UINT8, PAST_INT32, 1, 1, 1, NULL},
                 y = {ys, BASIS_UINT8, PAST_INT32, 1, 1, 1, NULL};
    basis_document *params = parse_params("method=rvfl n_components=1 scale=1.0 alpha=1e-3");
    basis_model *model;
    CHECK_OK(basis_fit(BASIS_REGRESSOR, params, &(basis_data){.x = &x, .y = &y}, NULL, &model));
    CHECK_BELOW(fabs(evaluate(model, BASIS_SCORES, dense_of(&(double){5}, 1, 1)).at[0] - 15), 1e-3);
    basis_model_free(model);
    basis_document_free(params);
}

/* Before the last rows, the result is one window of memory mapped over and over. */
static void test_late_values_land_in_place(void) {
    enum { WIDTH = 4096 };
    size_t rows = PAST_INT32 / WIDTH;
    char *result = untouched_zeros(PAST_INT32 * sizeof(double));
    int backing = memfd_create("backing", 0);
    CHECK(ftruncate(backing, (off_t)WINDOW) == 0);
    for (size_t at = 0; at < sizeof(double) << 31; at += WINDOW)
        CHECK(mmap(result + at, WINDOW, PROT_WRITE, MAP_SHARED | MAP_FIXED, backing, 0) !=
              MAP_FAILED);
    dense x = draw_matrix(rows, 1);
    basis_model *model = fit(BASIS_TRANSFORMER, "method=rff n_components=4096 gamma=1.0",
                             (table){.x = dense_of(x.at, 9, 1)}, 1);
    CHECK_OK(basis_evaluate(model, BASIS_FEATURES, view_of(x), NULL, (double *)result));
    CHECK_BELOW(
        largest_difference(dense_of((double *)result + (rows - 1) * WIDTH, 1, WIDTH),
                           evaluate(model, BASIS_FEATURES, dense_of(x.at + rows - 1, 1, 1))),
        0);
    basis_model_free(model);
}

void run_tests(void) {
    test_late_values_land_in_place();
    test_late_rows_count();
}
