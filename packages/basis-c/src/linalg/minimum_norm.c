/* Least squares at deficient rank. Householder QR with column pivoting reduces T to the r rows
 * that stand above rounding noise, R = QᵀT with c = Qᵀb. The solution lies in their span:
 *
 *     x = Rᵀ·(R·Rᵀ + αI)⁻¹·c,    R·Rᵀ + αI = SᵀS from the QR factor of [√α·I; Rᵀ].
 *
 * Pivoting grades R's rows, and this form is insensitive to their scale. Unlike a plain ridge
 * solve, it cannot amplify noise in the directions that the data never saw, however small α is.
 * It costs up to 2·q³ operations and two q × q matrices.
 */
#include "linalg/minimum_norm.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "linalg/qr.h"
#include "linalg/triangular.h"

enum { COLUMNS_PER_TASK = 32 };

typedef struct pivoting {
    dense columns; /* one per row */
    const double *noise;
    size_t unknowns, rank;
    double *remaining; /* each column's length below row `rank`; 0 once it is finished */
    double *reflector, tau;
} pivoting;

static void measure(const pivoting *p, size_t column, size_t from) {
    double *tail = dense_row(p->columns, column) + from;
    size_t length = p->columns.cols - from;
    p->remaining[column] = sqrt(kernels_f64()->dot(tail, tail, length));
    if (p->remaining[column] <= p->noise[column]) {
        p->remaining[column] = 0;
        memset(tail, 0, length * sizeof *tail);
    }
}

static void reflect_columns(job *worker, void *context, size_t task) {
    (void)worker;
    const pivoting *p = context;
    const kernels *cpu = kernels_f64();
    size_t length = p->columns.cols - p->rank, first = task * COLUMNS_PER_TASK;
    for (size_t j = first; j < min_size(first + COLUMNS_PER_TASK, p->columns.rows); j++) {
        if (j < p->unknowns && p->remaining[j] == 0)
            continue;
        double *tail = dense_row(p->columns, j) + p->rank;
        cpu->add_scaled(tail, -p->tau * cpu->dot(p->reflector, tail, length), p->reflector, length);
        if (j < p->unknowns)
            measure(p, j, p->rank + 1);
    }
}

static void reduce_to_rank(job *work, pivoting *p) {
    for (size_t j = 0; j < p->unknowns; j++)
        measure(p, j, 0);
    for (; p->rank < p->columns.cols && job_ok(work); p->rank++) {
        size_t pivot = 0, length = p->columns.cols - p->rank;
        for (size_t j = 1; j < p->unknowns; j++)
            if (p->remaining[j] > p->remaining[pivot])
                pivot = j;
        double norm = p->remaining[pivot], *tail = dense_row(p->columns, pivot) + p->rank;
        if (norm == 0)
            return;
        for (size_t i = 0; i < length; i++)
            p->reflector[i] = tail[i] / norm;
        p->tau = 1 / (1 + fabs(p->reflector[0]));
        p->reflector[0] += copysign(1, p->reflector[0]);
        memset(tail, 0, length * sizeof *tail);
        tail[0] = -copysign(norm, p->reflector[0]);
        p->remaining[pivot] = 0;
        parallel_for(work, divide_up(p->columns.rows, COLUMNS_PER_TASK),
                     12 * (double)length * (double)(p->columns.rows - p->rank), reflect_columns, p);
    }
}

void solve_minimum_norm(job *work, dense system, const double *noise, double alpha,
                        dense solutions) {
    scratch_mark mark = scratch_top(work);
    pivoting p = {.columns = dense_scratch(work, system.cols, system.rows),
                  .noise = noise,
                  .unknowns = solutions.cols,
                  .remaining = scratch_doubles(work, solutions.cols, 1),
                  .reflector = scratch_doubles(work, system.rows, 1)};
    if (job_ok(work)) {
        dense_assign(p.columns, transposed(system));
        reduce_to_rank(work, &p);
    }
    dense factor = dense_scratch(work, p.rank, p.rank);
    if (job_ok(work)) {
        dense spanning = dense_block(p.columns, 0, 0, p.unknowns, p.rank);
        dense duals = dense_block(p.columns, p.unknowns, 0, solutions.rows, p.rank);
        for (size_t i = 0; i < p.rank; i++)
            dense_row(factor, i)[i] = sqrt(alpha);
        qr_absorb_rows(work, factor, spanning, false);
        solve_rows_transposed(factor, duals);
        solve_rows(factor, duals);
        dense_clear(solutions);
        dense_multiply(work, solutions, 1, as_is(duals), transposed(spanning), p.rank);
    }
    scratch_release(work, mark);
}
