#include "symbolic/family_search/least_squares.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/matrix.h"
#include "kernels/kernels.h"

static const double DEPENDENT = 1e-6;
/* A spread below this share of the mean is rounding error. */
static const double CONSTANT = 1e-13;
/* Reflecting less would divide by a subnormal number. */
static const double LEAST_SQUARE = 1e-290;

accumulator accumulator_new(job *work, size_t columns) {
    /* The column of ones lies before the caller's. */
    double *block = scratch_uninitialised(work, columns + 1, FAMILY_TILE, sizeof *block);
    return (accumulator){.columns = columns,
                         .tile = block ? block + FAMILY_TILE : NULL,
                         .origin = scratch_doubles(work, columns, 1),
                         .triangle = scratch_doubles(work, columns + 1, columns + 1)};
}

static void reflect(double *triangle, double *block, size_t width, size_t rows) {
    const kernels *ops = kernels_f64();
    for (size_t j = 0; j < width; j++) {
        double *top = triangle + j * width;
        const double *column = block + j * FAMILY_TILE;
        double square = ops->dot(column, column, rows);
        if (square < LEAST_SQUARE)
            continue;
        double diagonal = -copysign(sqrt(top[j] * top[j] + square), top[j]),
               head = top[j] - diagonal;
        top[j] = diagonal;
        for (size_t k = j + 1; k < width; k++) {
            double *other = block + k * FAMILY_TILE;
            double share = (head * top[k] + ops->dot(column, other, rows)) / (diagonal * head);
            top[k] += share * head;
            ops->add_scaled(other, share, column, rows);
        }
    }
}

void accumulator_add(accumulator *sums, const double *roots, size_t rows) {
    double *block = sums->tile - FAMILY_TILE;
    memcpy(block, roots, rows * sizeof *roots);
    for (size_t j = 0; j < sums->columns; j++) {
        double *column = sums->tile + j * FAMILY_TILE;
        if (!sums->started)
            sums->origin[j] = column[0];
        const double origin = sums->origin[j];
        for (size_t i = 0; i < rows; i++)
            column[i] = (column[i] - origin) * roots[i];
    }
    sums->started = true;
    reflect(sums->triangle, block, sums->columns + 1, rows);
}

centred_factor accumulator_finish(accumulator *sums) {
    size_t width = sums->columns + 1;
    for (size_t j = 0; j < sums->columns; j++)
        sums->origin[j] += sums->triangle[j + 1] / sums->triangle[0];
    return (centred_factor){sums->columns, width, sums->origin, sums->triangle + width + 1};
}

double factor_spread(const centred_factor *factor, size_t column) {
    double square = 0;
    for (size_t i = 0; i <= column; i++)
        square += factor->r[i * factor->step + column] * factor->r[i * factor->step + column];
    return sqrt(square);
}

/* Leaves the unit upper triangle of the factorisation in `shares`; a dropped column's row is 0. */
static void orthogonalise(double *system, size_t columns, size_t height, double *shares) {
    const kernels *ops = kernels_f64();
    for (size_t j = 0; j + 1 < columns; j++) {
        const double *column = system + j * height;
        double square = ops->dot(column, column, height);
        for (size_t k = j + 1; k < columns && square > DEPENDENT * DEPENDENT; k++) {
            shares[j * columns + k] = ops->dot(column, system + k * height, height) / square;
            ops->add_scaled(system + k * height, -shares[j * columns + k], column, height);
        }
    }
}

bool factor_solve(job *work, const centred_factor *factor, double ridge, size_t ridged,
                  double damping, double *coefficients) {
    size_t columns = factor->columns, unknowns = columns - 1, height = 2 * columns;
    scratch_mark mark = scratch_top(work);
    double *system = scratch_doubles(work, columns, height + columns + 1);
    if (!system)
        return false;
    double *shares = system + columns * height, *scales = shares + columns * columns;
    bool finite = all_finite(factor->means, columns);
    for (size_t j = 0; j < columns; j++) {
        double spread = factor_spread(factor, j);
        double root = j == unknowns ? 0 : j < ridged ? sqrt(ridge) / spread : sqrt(damping);
        finite &= isfinite(spread) != 0;
        bool used = spread > CONSTANT * fabs(factor->means[j]) && isfinite(root * root);
        scales[j] = used ? spread : 1;
        for (size_t i = 0; used && i <= j; i++)
            system[j * height + i] = factor->r[i * factor->step + j] / spread;
        system[j * height + columns + j] = used ? root : 0;
    }
    orthogonalise(system, columns, height, shares);
    for (size_t j = unknowns; j-- > 0;) {
        coefficients[j] = shares[j * columns + unknowns];
        for (size_t k = j + 1; k < unknowns; k++)
            coefficients[j] -= shares[j * columns + k] * coefficients[k];
    }
    for (size_t j = 0; j < unknowns; j++)
        coefficients[j] *= scales[unknowns] / scales[j];
    scratch_release(work, mark);
    return finite && all_finite(coefficients, unknowns);
}

double factor_loss(const centred_factor *factor, const double *coefficients) {
    size_t target = factor->columns - 1;
    double loss = 0;
    for (size_t i = 0; i <= target; i++) {
        const double *row = factor->r + i * factor->step;
        double error = -row[target];
        for (size_t j = i; j < target; j++)
            error += row[j] * coefficients[j];
        loss += error * error;
    }
    return loss;
}
