/* The symmetric eigenproblem. Householder reflectors H = I − τ·v·vᵀ give a tridiagonal T = QᵀAQ:
 *
 *     p = τ·A·v,    w = p − (τ/2)(pᵀv)·v,    A −= v·wᵀ + w·vᵀ.
 *
 * Implicit QR sweeps with Wilkinson's shift then rotate T to a diagonal. Reflectors and rotations
 * reach the eigenvectors in batches, one cached panel at a time. It costs about 9·n³ operations and
 * one more n × n matrix. Eigenvalues are accurate to rounding relative to the largest.
 */
#include "linalg/eigen.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "linalg/panels.h"

enum { PARTS = 8, SWEEPS_PER_BATCH = 64 };

typedef struct reduction_step {
    dense a;
    size_t row;               /* the reflector lies in this row, right of the diagonal */
    const double *last_v, *w; /* the previous step's update, not yet applied below `row` */
    dense partial;            /* each part's share of A·v */
} reduction_step;

static void update_row(const reduction_step *step, size_t i) {
    if (!step->last_v)
        return;
    double *tail = dense_row(step->a, i) + i;
    size_t length = step->a.rows - i;
    kernels_f64()->add_scaled(tail, -step->last_v[i], step->w + i, length);
    kernels_f64()->add_scaled(tail, -step->w[i], step->last_v + i, length);
}

/* One pass over the matrix both finishes the previous step and starts this one. */
static void update_and_multiply(job *worker, void *context, size_t part) {
    (void)worker;
    const reduction_step *step = context;
    const kernels *cpu = kernels_f64();
    size_t size = step->a.rows, first = step->row + 1;
    const double *v = dense_row(step->a, step->row);
    double *product = dense_row(step->partial, part);
    memset(product + first, 0, (size - first) * sizeof *product);
    for (size_t i = first + (part + PARTS - first % PARTS) % PARTS; i < size; i += PARTS) {
        const double *tail = dense_row(step->a, i) + i;
        update_row(step, i);
        product[i] += cpu->dot(tail, v + i, size - i);
        cpu->add_scaled(product + i + 1, v[i], tail + 1, size - i - 1);
    }
}

/* Turns x into a reflector that maps it to (result, 0, …). */
static double make_reflector(double *x, size_t length, double *tau) {
    double below = kernels_f64()->dot(x + 1, x + 1, length - 1), first = x[0];
    *tau = 0;
    if (below < 1e-290)
        return first;
    double norm = sqrt(first * first + below);
    *tau = 1 / norm / (norm + fabs(first));
    x[0] += copysign(norm, first);
    return -copysign(norm, first);
}

static void tridiagonalise(job *work, dense a, double *diagonal, double *beside, double *taus) {
    const kernels *cpu = kernels_f64();
    double *w = scratch_doubles(work, a.rows, 1);
    reduction_step step = {.a = a, .w = w, .partial = dense_scratch(work, PARTS, a.rows)};
    for (size_t i = 0; i < a.rows && job_ok(work); i++) {
        size_t next = i + 1, length = a.rows - next;
        double *v = dense_row(a, i);
        update_row(&step, i);
        diagonal[i] = v[i];
        if (length == 0)
            break;
        beside[i] = make_reflector(v + next, length, &taus[i]);
        step.row = i;
        parallel_for(work, PARTS, 8 * (double)length * (double)length, update_and_multiply, &step);
        memset(w + next, 0, length * sizeof *w);
        for (size_t part = 0; part < PARTS; part++)
            cpu->add_scaled(w + next, taus[i], dense_row(step.partial, part) + next, length);
        cpu->add_scaled(w + next, -taus[i] / 2 * cpu->dot(w + next, v + next, length), v + next,
                        length);
        step.last_v = v;
    }
}

typedef struct vector_update {
    panels vectors;
    dense reflectors;
    const double *taus;
    double *rotations; /* sweep s has its pairs at 2·size·s */
    size_t sweeps, first[SWEEPS_PER_BATCH], count[SWEEPS_PER_BATCH];
} vector_update;

static void reflect_identity(job *worker, void *context, size_t index) {
    (void)worker;
    const vector_update *update = context;
    const kernels *cpu = update->vectors.cpu;
    size_t size = update->vectors.rows, width = cpu->panel;
    double *panel = memset(panel_at(update->vectors, index), 0, size * width * sizeof(double));
    for (size_t j = 0; j < panel_cols(update->vectors, index); j++)
        panel[(index * width + j) * width + j] = 1;
    for (size_t i = 0; i + 1 < size; i++) {
        const double *v = dense_row(update->reflectors, i) + i + 1;
        double w[MAX_PANEL] = {0}, *below = panel + (i + 1) * width;
        cpu->multiply((strided){v, 0, 1}, below, width, size - i - 1, 1, width, update->taus[i], w,
                      0);
        cpu->multiply((strided){v, 1, 0}, w, 0, 1, size - i - 1, width, -1, below, width);
    }
}

static void rotate_panel(job *worker, void *context, size_t index) {
    (void)worker;
    const vector_update *update = context;
    const kernels *cpu = update->vectors.cpu;
    double *panel = panel_at(update->vectors, index);
    for (size_t s = 0; s < update->sweeps; s++)
        cpu->rotate_rows(panel + update->first[s] * cpu->panel,
                         update->rotations + 2 * update->vectors.rows * s, update->count[s]);
}

static void flush_rotations(job *work, vector_update *update) {
    double size = (double)update->vectors.rows;
    parallel_for(work, panels_count(update->vectors), 4 * size * size * (double)update->sweeps,
                 rotate_panel, update);
    update->sweeps = 0;
}

/* One QR sweep over `count` + 1 rows, which chases the shift's bulge from top to bottom. */
static void sweep(double *d, double *e, size_t count, double *rotations) {
    double half_gap = (d[count - 1] - d[count]) / 2, last = e[count - 1];
    double shift = d[count] - last / (half_gap + copysign(hypot(half_gap, last), half_gap)) * last;
    double x = d[0] - shift, bulge = e[0];
    for (size_t i = 0; i < count; i++) {
        double length = hypot(x, bulge);
        double c = length > 0 ? x / length : 1, s = length > 0 ? bulge / length : 0;
        if (i > 0)
            e[i - 1] = length;
        double turn = s * (d[i + 1] - d[i]) + 2 * c * e[i];
        d[i] += s * turn;
        d[i + 1] -= s * turn;
        x = e[i] = c * turn - e[i];
        if (i + 1 < count) {
            bulge = s * e[i + 1];
            e[i + 1] *= c;
        }
        rotations[2 * i] = c;
        rotations[2 * i + 1] = s;
    }
}

static void diagonalise(job *work, double *d, double *e, vector_update *update) {
    size_t size = update->vectors.rows, sweeps_left = 30 * size;
    double negligible = 0;
    for (size_t i = 0; i < size; i++)
        negligible = fmax(negligible, DBL_EPSILON / 4 * (fabs(d[i]) + fabs(e[i])));
    for (size_t last = size - 1; last > 0 && job_ok(work);) {
        size_t first = last;
        while (first > 0 && fabs(e[first - 1]) > negligible)
            first--;
        if (first == last) {
            last--;
            continue;
        }
        if (sweeps_left-- == 0)
            job_reject(work, "the eigenvalues did not converge");
        sweep(d + first, e + first, last - first, update->rotations + 2 * size * update->sweeps);
        update->first[update->sweeps] = first;
        update->count[update->sweeps] = last - first;
        if (++update->sweeps == SWEEPS_PER_BATCH)
            flush_rotations(work, update);
    }
    flush_rotations(work, update);
}

void symmetric_eigen(job *work, dense matrix, double *values) {
    size_t size = matrix.rows, width = kernels_f64()->panel;
    scratch_mark mark = scratch_top(work);
    double *beside = scratch_doubles(work, size, 1), *taus = scratch_doubles(work, size, 1);
    vector_update update = {.vectors = panels_scratch(work, kernels_f64(), size, size),
                            .reflectors = matrix,
                            .taus = taus,
                            .rotations = scratch_doubles(work, SWEEPS_PER_BATCH, 2 * size)};
    tridiagonalise(work, matrix, values, beside, taus);
    parallel_for(work, panels_count(update.vectors), 2 * pow((double)size, 3), reflect_identity,
                 &update);
    if (job_ok(work))
        diagonalise(work, values, beside, &update);
    for (size_t i = 0; i < panels_count(update.vectors) && job_ok(work); i++)
        dense_assign(dense_block(matrix, 0, i * width, size, panel_cols(update.vectors, i)),
                     (strided){panel_at(update.vectors, i), width, 1});
    scratch_release(work, mark);
}
