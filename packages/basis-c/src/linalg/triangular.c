/* Cholesky by halves: with A = [A₁₁ A₁₂; · A₂₂],
 *
 *     U₁₁ᵀU₁₁ = A₁₁,    U₁₂ = U₁₁⁻ᵀA₁₂,    U₂₂ᵀU₂₂ = A₂₂ − U₁₂ᵀU₁₂,
 *
 * and the triangular solve splits the same way, so nearly all of the n³/3 operations are matrix
 * products. It works in place. Near singularity it stops at the first pivot that is not positive.
 */
#include "linalg/triangular.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"

enum { UNPACKED_ROWS = 96, STRIP_ROWS = 8, TASK_COLS = 240 };
/* These do not repay packing the factor into panels. */
enum { FEW_COLUMNS = 4 };

static size_t first_half(size_t size) {
    return size > 96 ? round_up(size / 2, 48) : round_up(size / 2, STRIP_ROWS);
}

static void solve_small(dense upper, dense b) {
    const kernels *cpu = kernels_f64();
    for (size_t first = 0; first < upper.rows; first += STRIP_ROWS) {
        size_t last = min_size(first + STRIP_ROWS, upper.rows);
        if (first > 0)
            cpu->multiply((strided){upper.at + first, 1, upper.step}, b.at, b.step, first,
                          last - first, b.cols, -1, dense_row(b, first), b.step);
        for (size_t i = first; i < last; i++) {
            double *row = dense_row(b, i), inverse = 1 / dense_row(upper, i)[i];
            for (size_t above = first; above < i; above++)
                cpu->add_scaled(row, -dense_row(upper, above)[i], dense_row(b, above), b.cols);
            for (size_t j = 0; j < b.cols; j++)
                row[j] *= inverse;
        }
    }
}

static void solve_by_halves(job *work, dense upper, dense b) {
    if (upper.rows <= UNPACKED_ROWS) {
        solve_small(upper, b);
        return;
    }
    size_t top = first_half(upper.rows), rest = upper.rows - top;
    dense solved = dense_block(b, 0, 0, top, b.cols), below = dense_block(b, top, 0, rest, b.cols);
    solve_by_halves(work, dense_block(upper, 0, 0, top, top), solved);
    dense_multiply(work, below, -1, transposed(dense_block(upper, 0, top, top, rest)),
                   as_is(solved), top);
    if (job_ok(work))
        solve_by_halves(work, dense_block(upper, top, top, rest, rest), below);
}

typedef struct column_solve {
    dense upper, columns;
    bool lower_triangular; /* the right-hand side, and so the solution */
} column_solve;

static void solve_strip(job *worker, void *context, size_t task) {
    const column_solve *solve = context;
    size_t col = task * TASK_COLS, cols = min_size(TASK_COLS, solve->columns.cols - col);
    size_t skip = solve->lower_triangular ? col : 0, rows = solve->upper.rows - skip;
    /* A private copy: kernels read whole vectors, which could reach a neighbouring task's. */
    dense strip = dense_block(solve->columns, skip, col, rows, cols);
    dense copy = dense_scratch_copy(worker, strip);
    if (!copy.at)
        return;
    solve_by_halves(worker, dense_block(solve->upper, skip, skip, rows, rows), copy);
    dense_assign(strip, as_is(copy));
}

static void solve_strips(job *work, column_solve solve) {
    double size = (double)solve.upper.rows;
    parallel_for(work, divide_up(solve.columns.cols, TASK_COLS),
                 size * size * (double)solve.columns.cols, solve_strip, &solve);
}

void solve_columns_transposed(job *work, dense upper, dense columns) {
    if (columns.cols > FEW_COLUMNS) {
        solve_strips(work, (column_solve){upper, columns, false});
        return;
    }
    scratch_mark mark = scratch_top(work);
    dense rows = dense_scratch(work, columns.cols, columns.rows);
    if (rows.at) {
        dense_assign(rows, transposed(columns));
        solve_rows_transposed(upper, rows);
        dense_assign(columns, transposed(rows));
    }
    scratch_release(work, mark);
}

void invert_transposed(job *work, dense upper, dense inverse) {
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < upper.rows; i++)
        dense_row(inverse, i)[i] = 1;
    solve_strips(work, (column_solve){upper, inverse, true});
}

static bool factor_small(dense a) {
    for (size_t i = 0; i < a.rows; i++) {
        double *row = dense_row(a, i);
        if (!(row[i] > 0 && isfinite(row[i])))
            return false;
        double root = sqrt(row[i]);
        for (size_t j = i; j < a.rows; j++)
            row[j] /= root;
        for (size_t below = i + 1; below < a.rows; below++)
            for (size_t j = below; j < a.rows; j++)
                dense_row(a, below)[j] -= row[below] * row[j];
    }
    return true;
}

static bool factor_square(job *work, dense a) {
    if (a.rows <= 2 * STRIP_ROWS)
        return factor_small(a);
    size_t top = first_half(a.rows), rest = a.rows - top;
    dense beside = dense_block(a, 0, top, top, rest), corner = dense_block(a, top, top, rest, rest);
    if (!cholesky(work, dense_block(a, 0, 0, top, a.rows)))
        return false;
    dense_multiply_upper(work, corner, -1, transposed(beside), as_is(beside), top);
    return job_ok(work) && factor_square(work, corner);
}

bool cholesky(job *work, dense matrix) {
    size_t size = matrix.rows;
    if (!job_ok(work) || !factor_square(work, dense_block(matrix, 0, 0, size, size)))
        return false;
    solve_columns_transposed(work, matrix, dense_block(matrix, 0, size, size, matrix.cols - size));
    return job_ok(work);
}

void solve_rows_transposed(dense upper, dense rows) {
    const kernels *cpu = kernels_f64();
    for (size_t i = 0; i < upper.rows; i++) {
        const double *u = dense_row(upper, i) + i;
        for (size_t r = 0; r < rows.rows; r++) {
            double *b = dense_row(rows, r) + i;
            b[0] /= u[0];
            cpu->add_scaled(b + 1, -b[0], u + 1, upper.rows - i - 1);
        }
    }
}

void solve_rows(dense upper, dense rows) {
    const kernels *cpu = kernels_f64();
    for (size_t i = upper.rows; i-- > 0;) {
        const double *u = dense_row(upper, i) + i;
        for (size_t r = 0; r < rows.rows; r++) {
            double *b = dense_row(rows, r) + i;
            b[0] = (b[0] - cpu->dot(u + 1, b + 1, upper.rows - i - 1)) / u[0];
        }
    }
}

/* Inverse iteration on UᵀU. Three steps give the order of magnitude, which is all callers need. */
double least_singular_value(job *work, dense upper, const double *scales) {
    size_t size = upper.rows;
    scratch_mark mark = scratch_top(work);
    dense probe = dense_scratch(work, 1, size);
    if (!probe.at)
        return 0;
    random_stream stream = {1};
    for (size_t j = 0; j < size; j++)
        probe.at[j] = random_uniform(&stream) - 0.5;
    double length = sqrt(kernels_f64()->dot(probe.at, probe.at, size));
    for (int step = 0; step < 3; step++) {
        for (size_t j = 0; j < size; j++)
            probe.at[j] *= scales[j] / length;
        solve_rows_transposed(upper, probe);
        solve_rows(upper, probe);
        for (size_t j = 0; j < size; j++)
            probe.at[j] *= scales[j];
        length = sqrt(kernels_f64()->dot(probe.at, probe.at, size));
    }
    scratch_release(work, mark);
    return length > 0 ? 1 / sqrt(length) : 0;
}
