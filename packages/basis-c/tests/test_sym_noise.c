/* Noise models and priority sampling, against their definitions. */
#include "support.h"
#include "symbolic/model/noise.h"
#include "symbolic/tree_search/draw_rows.h"

enum { ROWS = 600 };

static double targets[ROWS], values[ROWS], weights[ROWS];
static const fitted_rows FITTED = {targets, values, weights, ROWS, 1};

/* 2·∫ (y − t)/v(t) dt from f to y, by the midpoint rule. */
static double integrated(noise_model model, double y, double f) {
    enum { STEPS = 4000 };
    double total = 0, width = (y - f) / STEPS;
    for (int k = 0; k < STEPS; k++) {
        double t = f + (k + 0.5) * width;
        total += 2 * (y - t) / pow(t * t + model.floor * model.floor, model.power) * width;
    }
    return total;
}

static void the_loss_is_the_deviance(void) {
    for (int trial = 0; trial < 200; trial++) {
        noise_model model = {0.5 * (trial % 3), draw_between(0.3, 2), 1, 1};
        double y = 3 * draw_normal(), f = y + draw_normal() * pow(10, draw_between(-7, 0.5)),
               one = 1;
        double loss = noise_loss(model, &(fitted_rows){&y, &f, &one, 1, 1});
        CHECK_BELOW(fabs(loss / integrated(model, y, f) - 1), 1e-4);
    }
}

static noise_model fitted_to(double power, double floor) {
    for (int i = 0; i < ROWS; i++) {
        values[i] = pow(10, draw_between(-2, 4)) * (i % 2 ? 1 : -1);
        targets[i] = values[i] + 0.01 * draw_normal() * pow(hypot(values[i], floor), power);
        weights[i] = 1.0 / ROWS;
    }
    return noise_fit(&FITTED, 1);
}

static void the_kind_of_noise_is_recognised(void) {
    CHECK(fitted_to(0, 0).power == 0);
    CHECK(fitted_to(0.5, 0).power == 0.5);
    noise_model relative = fitted_to(1, 0), mixed = fitted_to(1, 10);
    CHECK(relative.power == 1 && relative.floor < 0.02);
    CHECK(mixed.power == 1 && mixed.floor > 7 && mixed.floor < 14);
    CHECK(noise_fit(&FITTED, 1e3).power == 0.5);
    for (int i = 0; i < ROWS; i++)
        weights[i] = 1 / (targets[i] * targets[i]);
    CHECK(noise_fit(&FITTED, 1).power == 0);
}

static void samples_estimate_weighted_sums(void) {
    enum { DRAWS = 400, TAKEN = 40 };
    double whole = 0, estimate = 0, rare_rows = 0;
    for (int i = 0; i < ROWS; i++) {
        targets[i] = i % 100 == 0;
        weights[i] = i == 7 ? 1e4 : draw_between(0.5, 2);
        whole += i == 7 ? 0 : weights[i] * i;
    }
    basis_matrix x = matrix_of_doubles(values, ROWS, 1);
    dataset rows = {.x = &x, .rows = ROWS, .inputs = 1, .row_weights = weights};
    random_stream stream = {1};
    for (int draw = 0; draw < DRAWS; draw++) {
        drawn_rows drawn = draw_rows(test_job, &rows, targets, true, 2 * TAKEN, 2 * TAKEN, &stream);
        bool has_heavy = false;
        for (size_t i = 0; i < TAKEN; i++) {
            size_t row = drawn.rows[i];
            has_heavy |= row == 7 && drawn_factor(&drawn, i, TAKEN) == 1;
            rare_rows += targets[row];
            estimate +=
                row == 7 ? 0 : weights[row] * drawn_factor(&drawn, i, TAKEN) * (double)row / DRAWS;
        }
        CHECK(has_heavy);
    }
    CHECK(rare_rows == 6 * DRAWS);
    CHECK_BELOW(fabs(estimate / whole - 1), 0.02);
}

void run_tests(void) {
    the_loss_is_the_deviance();
    the_kind_of_noise_is_recognised();
    samples_estimate_weighted_sums();
}
