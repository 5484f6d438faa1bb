/* The blocked linear algebra against its definitions, at sizes around every tile edge. */
#include "linalg/eigen.h"
#include "linalg/minimum_norm.h"
#include "linalg/qr.h"
#include "linalg/triangular.h"
#include "support.h"

static const size_t SIZES[] = {1, 2, 5, 12, 17, 24, 49, 97, 130, 257};

static dense product(dense a, dense b) {
    dense c = zeros(a.rows, b.cols);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t k = 0; k < a.cols; k++)
            for (size_t j = 0; j < b.cols; j++)
                AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
    return c;
}

static dense flip(dense a) {
    dense t = zeros(a.cols, a.rows);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            AT(t, j, i) = AT(a, i, j);
    return t;
}

static dense upper_part(dense a) {
    dense u = zeros(a.rows, a.cols);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = i; j < a.cols; j++)
            AT(u, i, j) = AT(a, i, j);
    return u;
}

static dense diagonal(size_t size, const double *values) {
    dense d = zeros(size, size);
    for (size_t i = 0; i < size; i++)
        AT(d, i, i) = values ? values[i] : 1;
    return d;
}

static dense square_of(dense a) {
    return dense_block(a, 0, 0, a.rows, a.rows);
}

static void test_multiply(void) {
    for (int round = 0; round < 30; round++) {
        size_t top = round < 27 ? 60 : 300;
        dense a = draw_matrix(draw_size(1, top), draw_size(1, top));
        dense b = draw_matrix(a.cols, draw_size(1, top)), wanted = product(a, b);
        dense packed = zeros(a.rows, b.cols), direct = zeros(a.rows, b.cols);
        dense_multiply(test_job, packed, 1, round % 2 ? as_is(a) : transposed(flip(a)),
                       round % 3 ? as_is(b) : transposed(flip(b)), a.cols);
        kernels_f64()->multiply(as_is(a), b.at, b.step, a.cols, a.rows, b.cols, 1, direct.at,
                                direct.step);
        CHECK_BELOW(largest_difference(packed, wanted), 1e-12);
        CHECK_BELOW(largest_difference(direct, wanted), 1e-12);
    }
}

static void test_gram(const kernels *cpu, size_t size, double tolerance) {
    dense rows = draw_matrix(draw_size(1, 300), size + 3), gram = zeros(size, size + 3);
    panels block = panels_scratch(test_job, cpu, rows.rows, rows.cols);
    panels_pack(block, as_is(rows));
    panels_add_gram(test_job, gram, block);
    dense wanted = dense_block(product(flip(rows), rows), 0, 0, size, size + 3);
    CHECK_BELOW(largest_difference(upper_part(gram), upper_part(wanted)), tolerance);
}

static void test_cholesky(size_t size) {
    dense rows = draw_matrix(2 * size + 5, size + 2);
    dense system = dense_block(product(flip(rows), rows), 0, 0, size, size + 2);
    dense factor = upper_part(system);
    CHECK(cholesky(test_job, factor));
    factor = upper_part(factor);
    CHECK_BELOW(largest_difference(product(flip(square_of(factor)), factor), system), 1e-11);

    dense inverse = zeros(size, size), sides = draw_matrix(3, size);
    invert_transposed(test_job, factor, inverse);
    CHECK_BELOW(largest_difference(product(inverse, flip(square_of(factor))), diagonal(size, NULL)),
                1e-13);
    dense solved = dense_scratch_copy(test_job, sides);
    solve_rows_transposed(factor, solved);
    solve_rows(factor, solved);
    CHECK_BELOW(largest_difference(product(solved, square_of(system)), sides), 1e-12);

    AT(system, size - 1, size - 1) = -1;
    CHECK(!cholesky(test_job, system) && job_ok(test_job));
}

static void test_qr(size_t size) {
    dense rows = draw_matrix(draw_size(1, 600), size + 2);
    dense first = zeros(size, size + 2), second = zeros(size, size + 2);
    size_t cut = rows.rows / 3;
    qr_absorb_rows(test_job, first, dense_block(rows, 0, 0, cut, rows.cols), false);
    qr_absorb_rows(test_job, second, dense_block(rows, cut, 0, rows.rows - cut, rows.cols), false);
    qr_absorb_rows(test_job, first, second, true);
    dense wanted = dense_block(product(flip(rows), rows), 0, 0, size, size + 2);
    CHECK_BELOW(largest_difference(product(flip(square_of(first)), first), wanted), 1e-11);
    CHECK_BELOW(largest_difference(first, upper_part(first)), 0);
}

static void test_eigen(size_t size, size_t rank) {
    dense rows = draw_matrix(rank, size), matrix = product(flip(rows), rows);
    dense vectors = upper_part(matrix);
    double *values = zeros(1, size).at;
    symmetric_eigen(test_job, vectors, values);
    CHECK_BELOW(largest_difference(product(vectors, flip(vectors)), diagonal(size, NULL)), 1e-13);
    CHECK_BELOW(largest_difference(product(flip(vectors), product(diagonal(size, values), vectors)),
                                   matrix),
                1e-11);
}

static void test_minimum_norm(size_t size) {
    /* The answer is the one point of the row space that the system maps to its right-hand side. */
    size_t rank = size / 2 + 1;
    dense span = draw_matrix(rank, size), matrix = product(draw_matrix(size, rank), span);
    dense wanted = product(draw_matrix(1, rank), span), system = zeros(size, size + 1);
    dense_assign(square_of(system), as_is(matrix));
    dense_assign(dense_block(system, 0, size, size, 1), as_is(product(matrix, flip(wanted))));
    dense noise = zeros(1, size), solution = zeros(1, size);
    for (size_t j = 0; j < size; j++)
        noise.at[j] = 1e-10;
    solve_minimum_norm(test_job, system, noise.at, 0, solution);
    CHECK_BELOW(largest_difference(solution, wanted), 1e-10);
}

static void test_least_singular_value(void) {
    double values[] = {3, 1e-6, 2, 5}, scales[] = {1, 10, 1, 1};
    CHECK_BELOW(fabs(least_singular_value(test_job, diagonal(4, values), scales) / 1e-7 - 1), 1e-3);
    values[2] = 0;
    CHECK(least_singular_value(test_job, diagonal(4, values), scales) == 0);
}

void run_tests(void) {
    test_multiply();
    test_least_singular_value();
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        test_gram(kernels_f64(), SIZES[i], 1e-11);
        test_gram(kernels_f32(), SIZES[i], 1e-3);
        test_cholesky(SIZES[i]);
        test_qr(SIZES[i]);
        test_eigen(SIZES[i], SIZES[i]);
        test_eigen(SIZES[i], SIZES[i] / 4);
        test_minimum_norm(SIZES[i]);
    }
}
