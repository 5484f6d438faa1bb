/* The inner loops of trees and networks, against plain formulas. */
#include "kernels/kernels.h"
#include "support.h"

static float *draw_floats(size_t count) {
    float *values = scratch_new(test_job, count, 1, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)draw_normal();
    return values;
}

static void test_sum_above(void) {
    enum { ROWS = 50, STEP = CUT_LANES + 3, LISTED = 37 };
    uint8_t bins[ROWS * STEP], borders[CUT_LANES];
    uint32_t rows[LISTED];
    uint64_t gradients[LISTED];
    int32_t residuals[LISTED], curvatures[LISTED];
    for (size_t at = 0; at < sizeof bins; at++)
        bins[at] = borders[at % CUT_LANES] = (uint8_t)draw_size(0, 255);
    for (size_t k = 0; k < LISTED; k++) {
        rows[k] = (uint32_t)draw_size(0, ROWS - 1);
        residuals[k] = (int32_t)draw_size(0, 2000) - 1000;
        curvatures[k] = (int32_t)draw_size(0, 1000);
        gradients[k] = (uint64_t)(uint32_t)residuals[k] << 32 | (uint32_t)curvatures[k];
    }
    cut_sums found;
    kernels_f32()->sum_above(bins, STEP, rows, gradients, LISTED, borders, &found);
    for (size_t lane = 0; lane < CUT_LANES; lane++) {
        int32_t residual = 0, curvature = 0, count = 0;
        for (size_t k = 0; k < LISTED; k++)
            if (bins[rows[k] * STEP + lane] > borders[lane])
                residual += residuals[k], curvature += curvatures[k], count++;
        CHECK(found.residuals[lane] == residual && found.curvatures[lane] == curvature &&
              found.counts[lane] == count);
    }
}

static void test_product(bool turned) {
    enum { ROWS = 12, DEPTH = 7, COLS = 2 * NETWORK_LANES };
    float *a = draw_floats(ROWS * DEPTH), *b = draw_floats(DEPTH * COLS), c[ROWS * COLS];
    size_t row_step = turned ? 1 : DEPTH, depth_step = turned ? ROWS : 1;
    kernels_f32()->product(a, row_step, depth_step, b, ROWS, DEPTH, COLS, c);
    for (size_t at = 0; at < ROWS * COLS; at++) {
        double sum = 0;
        for (size_t k = 0; k < DEPTH; k++)
            sum += (double)a[at / COLS * row_step + k * depth_step] * b[k * COLS + at % COLS];
        CHECK_BELOW(fabs(c[at] - sum), 1e-5);
    }
}

static void test_squareplus(float sign) {
    float *given = draw_floats(NETWORK_LANES), values[NETWORK_LANES], slopes[NETWORK_LANES];
    memcpy(values, given, sizeof values);
    kernels_f32()->squareplus(values, 0.5f, sign, slopes, NETWORK_LANES);
    for (size_t i = 0; i < NETWORK_LANES; i++) {
        double t = given[i] + 0.5;
        CHECK_BELOW(fabs(values[i] - (t + sign * hypot(t, 1)) / 2), 1e-6);
        CHECK_BELOW(fabs(slopes[i] - (1 + sign * t / hypot(t, 1)) / 2), 1e-6);
    }
}

static void test_waves(void) {
    float *inputs = draw_floats(NETWORK_LANES), cosines[NETWORK_LANES], sines[NETWORK_LANES];
    kernels_f32()->waves(inputs, 7, 2, cosines, sines, NETWORK_LANES);
    for (size_t i = 0; i < NETWORK_LANES; i++) {
        CHECK_BELOW(fabs(cosines[i] - cos(7.0 * inputs[i] + 2)), 1e-5);
        CHECK_BELOW(fabs(sines[i] - sin(7.0 * inputs[i] + 2)), 1e-5);
    }
}

static void test_adam(void) {
    float *values = draw_floats(NETWORK_LANES), *gradients = draw_floats(NETWORK_LANES);
    float now[NETWORK_LANES], first[NETWORK_LANES] = {0}, second[NETWORK_LANES] = {0},
                              average[NETWORK_LANES] = {0};
    memcpy(now, values, sizeof now);
    kernels_f32()->adam((adam_state){now, first, second, average}, gradients,
                        (adam_step){0.1f, 0.01f, 0.25f}, NETWORK_LANES);
    for (size_t i = 0; i < NETWORK_LANES; i++) {
        double expected = 0.99 * values[i] - 0.1 * copysign(0.1 / sqrt(0.02), gradients[i]);
        CHECK_BELOW(fabs(now[i] - expected), 1e-5);
        CHECK_BELOW(fabs(average[i] - expected / 4), 1e-5);
    }
}

void run_tests(void) {
    test_sum_above();
    test_product(false);
    test_product(true);
    test_squareplus(1);
    test_squareplus(-1);
    test_waves();
    test_adam();
}
