/* The kernels' ridge on a block, against a refit without each row. */
#include "support.h"

static double plain_kernel(const ridge_block *block, size_t a, size_t b) {
    double sum = 0;
    for (size_t c = 0; c < block->depth; c++) {
        double gap = block->points[a * block->depth + c] - block->points[b * block->depth + c];
        sum += block->gain * (block->compare == COMPARE_SQUARED ? gap * gap : fabs(gap));
    }
    return block->curve == CURVE_MATERN ? (1 + sqrt(sum)) * exp(-sqrt(sum)) : exp(-sum);
}

/* Eliminating the other rows from [K + noise | Y] leaves this one's error beside it. */
static double plain_square(const ridge_block *block, size_t left_out) {
    size_t size = block->size;
    dense system = zeros(size, size + block->outputs);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < system.cols; j++)
            AT(system, i, j) = j < size ? plain_kernel(block, i, j) + (i == j) * block->noises[i]
                                        : block->targets[i * block->outputs + j - size];
    for (size_t pivot = 0; pivot < size; pivot++)
        for (size_t i = 0; i < size && pivot != left_out; i++) {
            double factor = AT(system, i, pivot) / AT(system, pivot, pivot);
            for (size_t j = 0; j < system.cols && i != pivot; j++)
                AT(system, i, j) -= factor * AT(system, pivot, j);
        }
    double square = 0;
    for (size_t j = size; j < system.cols; j++)
        square += pow(AT(system, left_out, j), 2);
    return square;
}

static ridge_block solved(const kernels *cpu, ridge_block block) {
    block.squares = zeros(block.size, 1).at;
    block.leverages = zeros(block.size, 1).at;
    block.by_noises = zeros(block.size, 1).at;
    block.by_points = zeros(block.size, block.depth).at;
    size_t count = ridge_block_rows(&block) * ridge_block_step(&block);
    /* All ones are a NaN, which shows any use of space that was not written. */
    void *space =
        memset(scratch_new(test_job, count, 1, cpu->real_size), 255, count * cpu->real_size);
    CHECK(cpu->leave_one_out(&block, space));
    return block;
}

static double slope_by(ridge_block block, double *unknown) {
    double given = *unknown, slope = 0;
    for (int side = -1; side <= 1; side += 2) {
        *unknown = given + side * 1e-6;
        block = solved(kernels_f64(), block);
        for (size_t i = 0; i < block.size; i++)
            slope += side * block.weights[i] * block.squares[i] / 2e-6;
    }
    *unknown = given;
    return slope;
}

static double gap(const double *a, const double *b, size_t count) {
    return largest_difference(dense_of((double *)a, count, 1), dense_of((double *)b, count, 1));
}

static void test_block(comparison compare, curve shape, size_t size, size_t depth, size_t outputs) {
    double *points = draw_matrix(size, depth).at, *noises = zeros(size, 1).at,
           *weights = zeros(size, 1).at;
    for (size_t i = 0; i < size; i++) {
        noises[i] = draw_between(0.05, 1);
        weights[i] = draw_between(0.5, 2);
    }
    ridge_block given = {compare, shape,
                         0.3,     size,
                         depth,   outputs,
                         points,  draw_matrix(size, outputs).at,
                         noises,  .weights = weights};
    ridge_block exact = solved(kernels_f64(), given), quick = solved(kernels_f32(), given);
    for (int probe = 0; probe < 3; probe++) {
        size_t row = draw_size(0, size - 1), at = draw_size(0, size * depth - 1);
        CHECK_BELOW(fabs(exact.squares[row] - plain_square(&given, row)), 1e-11);
        CHECK_BELOW(fabs(exact.by_noises[row] - slope_by(given, noises + row)), 1e-5);
        CHECK_BELOW(fabs(exact.by_points[at] - slope_by(given, points + at)), 1e-5);
    }
    CHECK_BELOW(gap(exact.squares, quick.squares, size), 3e-4);
    CHECK_BELOW(gap(exact.leverages, quick.leverages, size), 1e-4);
    CHECK_BELOW(gap(exact.by_noises, quick.by_noises, size), 2e-3);
    CHECK_BELOW(gap(exact.by_points, quick.by_points, size * depth), 2e-3);

    ridge_block plain_c = solved(&SCALAR_F32, given);
    CHECK(gap(quick.squares, plain_c.squares, size) == 0);
    CHECK(gap(quick.by_points, plain_c.by_points, size * depth) == 0);
}

void run_tests(void) {
    static const size_t SIZES[] = {1, 2, 15, 16, 17, 48, 49, 70, 113};
    for (size_t k = 0; k < COUNT_OF(SIZES); k++) {
        test_block(COMPARE_SQUARED, CURVE_DECAY, SIZES[k], draw_size(1, 14), draw_size(1, 4));
        test_block(COMPARE_SQUARED, CURVE_MATERN, SIZES[k], draw_size(1, 14), draw_size(1, 4));
        test_block(COMPARE_ABSOLUTE, CURVE_DECAY, SIZES[k], draw_size(1, 14), draw_size(1, 4));
    }
}
