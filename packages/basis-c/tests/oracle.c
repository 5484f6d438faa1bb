#include "oracle.h"

typedef long double wide;

static wide *wide_zeros(size_t rows, size_t cols) {
    return scratch_new(test_job, rows, cols, sizeof(wide));
}

static wide wide_dot(const wide *a, const wide *b, size_t count) {
    wide sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static wide weight_of(table rows, size_t i) {
    return rows.weights.at ? AT(rows.weights, i, 0) : 1;
}

/* Writes one column, centred and weighted, and returns its mean. */
static wide centre(table rows, dense matrix, size_t col, wide *column) {
    wide sum = 0, total = 0, origin = AT(matrix, 0, col);
    for (size_t i = 0; i < matrix.rows; i++) {
        sum += weight_of(rows, i) * (AT(matrix, i, col) - origin);
        total += weight_of(rows, i);
    }
    for (size_t i = 0; i < matrix.rows; i++)
        column[i] = sqrtl(weight_of(rows, i)) * (AT(matrix, i, col) - origin - sum / total);
    return origin + sum / total;
}

/* Rotates whole columns until their first `rows` entries are orthogonal. */
static void orthogonalise(wide *columns, size_t count, size_t rows, size_t length) {
    for (int sweep = 0, turned = 1; sweep < 30 && turned; sweep++) {
        turned = 0;
        for (wide *a = columns; a < columns + count * length; a += length)
            for (wide *b = columns; b < a; b += length) {
                wide aa = wide_dot(a, a, rows), bb = wide_dot(b, b, rows),
                     ab = wide_dot(a, b, rows);
                if (ab * ab <= 1e-34L * aa * bb || aa < 1e-60L || bb < 1e-60L)
                    continue;
                wide zeta = (bb - aa) / (2 * ab);
                wide t = copysignl(1, zeta) / (fabsl(zeta) + sqrtl(1 + zeta * zeta));
                wide c = 1 / sqrtl(1 + t * t), s = c * t;
                for (size_t i = 0; i < length; i++) {
                    wide first = a[i];
                    a[i] = c * first - s * b[i];
                    b[i] = s * first + c * b[i];
                }
                turned = 1;
            }
    }
}

dense oracle_ridge(table rows, double alpha, dense queries) {
    /* The centred queries ride below each column, and so end up in the singular basis too. */
    size_t n = rows.x.rows, width = rows.x.cols, length = n + queries.rows;
    wide *columns = wide_zeros(width, length), *target = wide_zeros(n, 1), squares = 0;
    for (size_t j = 0; j < width; j++) {
        wide *column = columns + j * length, mean = centre(rows, rows.x, j, column);
        for (size_t i = 0; i < queries.rows; i++)
            column[n + i] = AT(queries, i, j) - mean;
        squares += wide_dot(column, column, n);
    }
    orthogonalise(columns, width, n, length);
    dense predictions = zeros(queries.rows, rows.y.cols);
    for (size_t r = 0; r < rows.y.cols; r++) {
        wide mean = centre(rows, rows.y, r, target), *sums = wide_zeros(queries.rows, 1);
        for (const wide *column = columns; column < columns + width * length; column += length) {
            wide square = wide_dot(column, column, n), share = wide_dot(column, target, n);
            for (size_t i = 0; i < queries.rows && square > 1e-30L * squares; i++)
                sums[i] += column[n + i] * share / (square + alpha);
        }
        for (size_t i = 0; i < queries.rows; i++)
            AT(predictions, i, r) = (double)(mean + sums[i]);
    }
    return predictions;
}
