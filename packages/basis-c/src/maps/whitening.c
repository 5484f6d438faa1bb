/* With eigenpairs (λ, v) of K, the columns of A are v/√λ, or zero for a negligible λ. Any rotation
 * of A gives the same inner products and predictions. So when no λ is negligible, which
 * λ_min ≥ 1/‖U⁻¹‖²_F proves, the inverse Cholesky factor U⁻¹ serves at a tenth of the cost.
 */
#include "maps/whitening.h"

#include "base/parallel.h"
#include "linalg/eigen.h"
#include "linalg/triangular.h"

static const double NEGLIGIBLE_EIGENVALUE = 1e-12;

enum { ROWS_PER_TASK = 48 };

typedef struct landmark_kernel {
    const feature_map *map;
    dense values;
} landmark_kernel;

static void fill_kernel_rows(job *worker, void *context, size_t task) {
    const landmark_kernel *kernel = context;
    const feature_map *map = kernel->map;
    size_t first = task * ROWS_PER_TASK, rows = min_size(ROWS_PER_TASK, map->units - first);
    map_apply_units(worker, map, map->shape.curve, map->shape.gain,
                    dense_block(map->table, first, 0, rows, map->depth),
                    dense_block(kernel->values, first, 0, rows, map->units));
}

static dense kernel_matrix(job *work, const feature_map *map) {
    size_t size = map->units, step = map_step(map);
    landmark_kernel kernel = {map, {scratch_doubles(work, size, step), size, size, step}};
    parallel_for(work, divide_up(size, ROWS_PER_TASK), (double)size * map_row_flops(map),
                 fill_kernel_rows, &kernel);
    return kernel.values;
}

static dense link_diagonal(job *work, const feature_map *map, double power) {
    dense diagonal = dense_scratch(work, map->width, map->width);
    for (size_t i = 0; i < map->width && diagonal.at; i++)
        dense_row(diagonal, i)[i] =
            i < map->units ? 1 : pow(map->link_gains[i - map->units], power);
    return diagonal;
}

dense whitening_penalty(job *work, const feature_map *map) {
    if (map->link_gains)
        return link_diagonal(work, map, -2);
    dense penalty = kernel_matrix(work, map);
    for (size_t i = 0; i < map->units && !map->whitening.at && job_ok(work); i++)
        dense_row(penalty, i)[i] += map->jitter;
    return penalty;
}

/* Destroys the kernel matrix. */
static bool invert_cholesky(job *work, dense kernel, dense whitening) {
    if (!cholesky(work, kernel))
        return false;
    dense lower = dense_scratch(work, kernel.rows, kernel.rows);
    invert_transposed(work, kernel, lower);
    if (job_ok(work))
        dense_assign(whitening, transposed(lower));
    return job_ok(work);
}

static bool whiten_by_cholesky(job *work, const feature_map *map) {
    dense kernel = kernel_matrix(work, map);
    double largest_row_sum = 1, squares = 0;
    for (size_t i = 0; i < map->units && job_ok(work); i++) {
        double sum = 0;
        for (size_t j = 0; j < map->units; j++)
            sum += dense_row(kernel, i)[j];
        largest_row_sum = fmax(largest_row_sum, sum);
    }
    if (!invert_cholesky(work, kernel, map->whitening))
        return false;
    for (size_t i = 0; i < map->units; i++) {
        const double *row = dense_row(map->whitening, i);
        squares += kernels_f64()->dot(row, row, map->units);
    }
    return 1 / squares > NEGLIGIBLE_EIGENVALUE * largest_row_sum;
}

static void whiten_by_eigenvectors(job *work, const feature_map *map) {
    dense vectors = kernel_matrix(work, map);
    double *values = scratch_doubles(work, map->units, 1), largest = 1;
    symmetric_eigen(work, vectors, values);
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < map->units; i++)
        largest = fmax(largest, values[i]);
    for (size_t i = 0; i < map->units; i++) {
        double *vector = dense_row(vectors, i);
        bool kept = values[i] > NEGLIGIBLE_EIGENVALUE * largest;
        for (size_t j = 0; j < map->units; j++)
            vector[j] = kept ? vector[j] / sqrt(values[i]) : 0;
    }
    dense_assign(map->whitening, transposed(vectors));
}

void whitening_store(job *work, feature_map *map) {
    map->whitening = dense_of(memory_doubles(work, map->units, map->units), map->units, map->units);
    scratch_mark mark = scratch_top(work);
    bool done = whiten_by_cholesky(work, map);
    scratch_release(work, mark);
    if (!done)
        whiten_by_eigenvectors(work, map);
    scratch_release(work, mark);
}

static bool reject_indefinite(job *work) {
    return job_reject(work, "the kernel among the landmarks is not positive definite");
}

dense whitening_of(job *work, const feature_map *map) {
    if (map->link_gains)
        return link_diagonal(work, map, 1);
    if (!whitening_is_derived(map))
        return map->whitening;
    dense whitening = dense_scratch(work, map->units, map->units);
    scratch_mark mark = scratch_top(work);
    if (!invert_cholesky(work, whitening_penalty(work, map), whitening))
        reject_indefinite(work);
    scratch_release(work, mark);
    return whitening;
}

bool whitening_is_invertible(const feature_map *map) {
    for (size_t i = 0; i < map->whitening.rows; i++)
        for (size_t j = 0; j <= i; j++)
            if ((dense_row(map->whitening, i)[j] == 0) != (j < i))
                return false;
    return true;
}

void whitening_unfold(job *work, const feature_map *map, dense coefficients) {
    if (map->whitening.at) {
        solve_rows(map->whitening, coefficients);
        return;
    }
    scratch_mark mark = scratch_top(work);
    dense root = whitening_penalty(work, map);
    if (!cholesky(work, root))
        reject_indefinite(work);
    for (size_t i = 0; i < map->units && job_ok(work); i++)
        for (size_t r = 0; r < coefficients.rows; r++) {
            double *u = dense_row(coefficients, r) + i;
            *u = kernels_f64()->dot(dense_row(root, i) + i, u, map->units - i);
        }
    scratch_release(work, mark);
}
