/* What the tests share. Each test file defines run_tests(). */
#ifndef BASIS_TESTS_SUPPORT_H
#define BASIS_TESTS_SUPPORT_H

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "data/matrix.h"
#include "linalg/dense.h"

/* MinGW's long double waves use the x87's short value of π, so its doubles are the better oracle.
 */
#ifdef _WIN32
#define sinl(x) sin((double)(x))
#define cosl(x) cos((double)(x))
#endif

/* One job for the whole file, so that scratch memory needs no freeing. */
extern job *test_job;
void run_tests(void);

void record_check(bool passed, const char *file, int line, const char *text, double value);
#define CHECK(condition) record_check(condition, __FILE__, __LINE__, #condition, NAN)
#define CHECK_BELOW(value, bound)                                                                  \
    do {                                                                                           \
        double checked = (double)(value);                                                          \
        record_check(checked <= (bound), __FILE__, __LINE__, #value " <= " #bound, checked);       \
    } while (0)
#define CHECK_OK(call) record_check((call) == BASIS_OK, __FILE__, __LINE__, basis_last_error(), NAN)
#define CHECK_REFUSED(call, words)                                                                 \
    CHECK((call) == BASIS_INVALID && strstr(basis_last_error(), words))

#define AT(matrix, i, j) dense_row(matrix, i)[j]

/* From one seeded stream. */
double draw_normal(void);
double draw_between(double low, double high);
size_t draw_size(size_t low, size_t high);
/* Contiguous, in scratch memory. */
dense zeros(size_t rows, size_t cols);
dense draw_matrix(size_t rows, size_t cols);

/* Keeps a NaN, unlike fmax. */
double worse(double error, double another);
double largest_difference(dense a, dense b);

/* "name=value name=value". The caller frees the result. */
basis_document *parse_params(const char *text);

typedef struct table {
    dense x, y, weights; /* y and weights may be empty */
} table;

/* A smooth target of `outputs` columns, or labels for that many classes. */
table draw_table(size_t rows, size_t inputs, size_t outputs, bool labels);
table table_rows(table whole, size_t first, size_t count);
basis_matrix matrix_of_doubles(const double *values, size_t rows, size_t cols);
/* Views in scratch memory. */
const basis_matrix *view_of(dense matrix);
const basis_data *data_of(table rows);

/* These check that the call succeeds. */
basis_model *fit(basis_kind kind, const char *params, table rows, int threads);
dense evaluate(const basis_model *model, basis_output output, dense x);
dense coefficients(const basis_model *model);

typedef struct payload {
    uint8_t *bytes; /* in scratch memory */
    size_t size;
} payload;

payload save(const basis_model *model, bool with_state);
bool same_bytes(payload a, payload b);

#endif
