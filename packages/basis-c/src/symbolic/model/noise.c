#include "symbolic/model/noise.h"

#include <stdbool.h>

#include "base/sizes.h"

/* The floor is searched on a grid and then by halving its step, on evenly spaced rows. */
enum { GRID_STEPS = 6, HALVINGS = 4, SEARCHED_ROWS = 2048 };

/* Of the largest target: the weights are inverse squares, which must not overflow. */
static const double LEAST_FLOOR = 1e-100;
/* Of √v. Below it, the deviance is within a millionth of its series. */
static const double SMALL_ERROR = 1e-3;

static double effective_rows(const fitted_rows *rows) {
    double total = 0, squares = 0;
    for (size_t i = 0; i < rows->count; i++)
        total += rows->weights[i], squares += rows->weights[i] * rows->weights[i];
    return total * total / squares;
}

/* Targets that are exactly 0 would gain without end from a lower floor, so they hold it up. */
static bool floor_range(const fitted_rows *rows, double *low, double *high) {
    double zeros = 0, logs = 0, count = (double)rows->count;
    *low = INFINITY, *high = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double size = fabs(rows->targets[i] / rows->unit);
        zeros += size == 0;
        logs += size > 0 ? log(size) : 0;
        *low = size > 0 && size < *low ? size : *low;
        *high = size > *high ? size : *high;
    }
    /* An eighth of the least target is as good as no floor. */
    *low = zeros > 0 ? fmax(*low, zeros / count * exp(logs / (count - zeros))) : *low / 8;
    *low = fmax(*low, LEAST_FLOOR * *high);
    return *high > 0 && effective_rows(rows) >= LEAST_EFFECTIVE_SHARE * count;
}

double noise_deviance(double power, double floor, double y, double f) {
    double error = y - f, at_y = y * y + floor * floor, at_f = f * f + floor * floor;
    if (power == 0)
        return error * error;
    if (error * error < SMALL_ERROR * SMALL_ERROR * at_f) {
        /* The integral's terms would cancel, and a third of the way is exact to second order. */
        double square = (f + error / 3) * (f + error / 3) + floor * floor;
        return error * error / (power == 1 ? square : sqrt(square));
    }
    if (power == 1)
        return 2 * y / floor * atan2(error * floor, y * f + floor * floor) - log(at_y / at_f);
    return 2 * (y * (asinh(y / floor) - asinh(f / floor)) - (sqrt(at_y) - sqrt(at_f)));
}

typedef struct best_model {
    double loss;
    noise_model model;
} best_model;

static void try_floor(const fitted_rows *rows, double floor, double doubt, best_model *best) {
    double total = 0, logs = 0, losses[2] = {0, 0};
    for (size_t i = 0; i < rows->count; i += divide_up(rows->count, SEARCHED_ROWS)) {
        double y = rows->targets[i] / rows->unit, f = rows->values[i] / rows->unit;
        total += rows->weights[i];
        logs += rows->weights[i] * log(y * y + floor * floor);
        losses[0] += rows->weights[i] * noise_deviance(0.5, floor, y, f);
        losses[1] += rows->weights[i] * noise_deviance(1, floor, y, f);
    }
    for (int k = 0; k < 2; k++) {
        double power = k ? 1 : 0.5;
        double loss = losses[k] / total * exp(power * logs / total) * (k ? doubt : 1);
        if (loss < best->loss)
            *best = (best_model){loss, {power, floor, best->model.charge, 0}};
    }
}

noise_model noise_fit(const fitted_rows *rows, double doubt) {
    double low, high, count = effective_rows(rows);
    if (!floor_range(rows, &low, &high))
        return ABSOLUTE_NOISE;
    /* As in the Bayesian information criterion. */
    best_model best = {INFINITY, {.charge = exp(2 * log(count + 2) / count)}};
    double step = pow(high / low, 1.0 / GRID_STEPS);
    for (int k = 0; k < GRID_STEPS; k++)
        try_floor(rows, low * pow(step, k), doubt, &best);
    for (int k = 0; k < HALVINGS && isfinite(best.loss); k++) {
        double centre = best.model.floor;
        step = sqrt(step);
        try_floor(rows, centre * step, doubt, &best);
        if (centre / step >= low)
            try_floor(rows, centre / step, doubt, &best);
    }
    noise_model model = noise_on(best.model, rows);
    return noise_loss(model, rows) < noise_loss(ABSOLUTE_NOISE, rows) ? model : ABSOLUTE_NOISE;
}

noise_model noise_on(noise_model model, const fitted_rows *rows) {
    double total = 0, logs = 0;
    for (size_t i = 0; model.power > 0 && i < rows->count; i++) {
        double y = rows->targets[i] / rows->unit;
        total += rows->weights[i];
        logs += rows->weights[i] * log(y * y + model.floor * model.floor);
    }
    model.normaliser = total > 0 ? model.charge * exp(model.power * logs / total) : 1;
    return model;
}

double noise_loss(noise_model model, const fitted_rows *rows) {
    double loss = 0;
    for (size_t i = 0; i < rows->count; i++)
        loss += rows->weights[i] * noise_deviance(model.power, model.floor,
                                                  rows->targets[i] / rows->unit,
                                                  rows->values[i] / rows->unit);
    return model.normaliser * loss;
}

static double constant_loss(noise_model model, const fitted_rows *rows) {
    double total = 0, mean = 0, loss = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double y = rows->targets[i] / rows->unit,
               weight = rows->weights[i] * noise_weight(model, y);
        total += weight, mean += weight * y;
    }
    for (size_t i = 0; i < rows->count; i++) {
        double y = rows->targets[i] / rows->unit, error = y - mean / total;
        loss += rows->weights[i] * noise_weight(model, y) * error * error;
    }
    return loss;
}

double noise_baseline(const fitted_rows *rows) {
    noise_model relative = {.power = 1, .charge = 1};
    double high, absolute = constant_loss(ABSOLUTE_NOISE, rows);
    return floor_range(rows, &relative.floor, &high)
               ? fmin(absolute, constant_loss(noise_on(relative, rows), rows))
               : absolute;
}
