/* Column j of the points is e^(scale + gain_j)·u_j, where u_j has unit spread and, if the column is
 * bent, is asinh(x_j / e^knee_j) rescaled to keep that spread. A mixed metric multiplies by I + E.
 * Gaussian priors hold gains, knees and E near zero, so that few rows move them little.
 */
#include "tuning/candidate.h"

#include <string.h>

#include "base/numbers.h"

/* The priors' standard deviations. */
static const double NOISE_SPREAD = 10, SCALE_SPREAD = 3, GAIN_SPREAD = 1.5, KNEE_SPREAD = 2,
                    MIXING_SPREAD = 0.2;
/* Keeps every block's factorisation far from failing. */
static const double LEAST_NOISE = 1e-7;
/* A label carries less information than a number, so against the priors a classifier's row counts
 * as this much of a regressor's. */
static const double LABEL_EVIDENCE = 0.5;

/* Rounding to single precision makes the search the same in any units, bit for bit. */
static double snapped(double value) {
    return to_float32(fmax(-1e30, fmin(value, 1e30)));
}

static void standardise_targets(const sample *drawn, dense *targets) {
    const double *shares = drawn->shares;
    double total_variance = 0;
    for (size_t r = 0; r < targets->cols; r++) {
        double *column = targets->at + r, origin = column[0] / 2, largest = 0, mean = 0,
               variance = 0;
        for (size_t i = 0; i < targets->rows; i++)
            largest = fmax(largest, fabs(column[i * targets->step] / 2 - origin));
        for (size_t i = 0; i < targets->rows; i++) {
            double *value = &column[i * targets->step];
            *value = largest > 0 ? (*value / 2 - origin) / largest : 0;
            mean += shares[i] * *value;
        }
        for (size_t i = 0; i < targets->rows; i++)
            variance += shares[i] * pow(column[i * targets->step] - mean, 2);
        /* Classes keep their common scale. */
        double spread = drawn->rows.classes || variance == 0 ? 1 : sqrt(variance);
        for (size_t i = 0; i < targets->rows; i++)
            column[i * targets->step] = snapped((column[i * targets->step] - mean) / spread);
        total_variance += variance;
    }
    if (total_variance == 0)
        targets->cols = 0;
}

study study_new(job *work, const sample *drawn, const column_warp *warps, double fixed_noise) {
    const dataset *rows = &drawn->rows;
    study on = {drawn,
                warps,
                scratch_new(work, rows->inputs, 1, sizeof(size_t)),
                dense_scratch(work, rows->rows, rows->inputs),
                dense_scratch(work, rows->rows, rows->outputs),
                fixed_noise};
    double *x = scratch_doubles(work, rows->inputs, 1);
    on.inputs.cols = 0;
    if (!job_ok(work))
        return on;
    for (size_t j = 0; j < rows->inputs; j++)
        if (warps[j].gain > 0)
            on.columns[on.inputs.cols++] = j;
    for (size_t i = 0; i < rows->rows; i++) {
        dataset_inputs(rows, i, x);
        dataset_targets(rows, i, dense_row(on.targets, i));
        for (size_t c = 0; c < on.inputs.cols; c++) {
            column_warp warp = warps[on.columns[c]];
            double offset = x[on.columns[c]] - warp.centre;
            dense_row(on.inputs, i)[c] =
                snapped(warp.knee > 0 ? offset / warp.knee : offset * warp.gain);
        }
    }
    standardise_targets(drawn, &on.targets);
    return on;
}

static size_t knees_at(const study *on) {
    return UNKNOWN_GAINS + on->inputs.cols;
}

static size_t mixing_at(const study *on) {
    return UNKNOWN_GAINS + 2 * on->inputs.cols;
}

size_t candidate_size(const study *on, metric_level level) {
    return mixing_at(on) + (level == LEVEL_MIXED ? on->inputs.cols * on->inputs.cols : 0);
}

static bool is_bent(const study *on, size_t column) {
    return on->warps[on->columns[column]].knee > 0;
}

double candidate_freedom(const study *on, metric_level level) {
    double columns = (double)on->inputs.cols, knees = 0;
    for (size_t j = 0; j < on->inputs.cols; j++)
        knees += is_bent(on, j);
    /* Their priors leave knees and mixing about half free. */
    return 2 + (level >= LEVEL_COLUMNS ? columns - 1 + knees / 2 : 0) +
           (level == LEVEL_MIXED ? columns * (columns - 1) / 4 : 0);
}

/* Puts a typical pair of points at a kernel value near a half. */
static double standard_scale(const study *on, map_kernel kernel) {
    double columns = fmax(1, (double)on->inputs.cols);
    return kernel == KERNEL_LAPLACE ? log(0.5 / columns) : log(0.3 / columns) / 2;
}

candidate candidate_new(job *work, const study *on, map_kernel kernel, metric_level level,
                        const candidate *from) {
    candidate c = {kernel, level, scratch_doubles(work, candidate_size(on, level), 1)};
    if (!c.unknowns)
        return c;
    if (from)
        memcpy(c.unknowns, from->unknowns,
               candidate_size(on, from->level < level ? from->level : level) * sizeof(double));
    else
        c.unknowns[UNKNOWN_NOISE] = log(0.05);
    c.unknowns[UNKNOWN_SCALE] +=
        standard_scale(on, kernel) - (from ? standard_scale(on, from->kernel) : 0);
    return c;
}

study study_select(job *work, const study *on, const size_t *kept, size_t count) {
    study narrow = *on;
    narrow.columns = scratch_new(work, count, 1, sizeof(size_t));
    narrow.inputs = dense_scratch(work, on->inputs.rows, count);
    for (size_t j = 0; j < count && job_ok(work); j++) {
        narrow.columns[j] = on->columns[kept[j]];
        for (size_t i = 0; i < on->inputs.rows; i++)
            dense_row(narrow.inputs, i)[j] = dense_row(on->inputs, i)[kept[j]];
    }
    return narrow;
}

candidate candidate_select(job *work, const study *on, const candidate *c, const size_t *kept,
                           size_t count) {
    candidate narrow = {c->kernel, LEVEL_COLUMNS,
                        scratch_doubles(work, UNKNOWN_GAINS + 2 * count, 1)};
    if (!narrow.unknowns)
        return narrow;
    /* The gains' prior is centred on 0, so their mean moves to the common scale. */
    double mean = 0;
    for (size_t j = 0; j < count; j++)
        mean += c->unknowns[UNKNOWN_GAINS + kept[j]] / (double)count;
    narrow.unknowns[UNKNOWN_NOISE] = c->unknowns[UNKNOWN_NOISE];
    narrow.unknowns[UNKNOWN_SCALE] = c->unknowns[UNKNOWN_SCALE] + mean;
    for (size_t j = 0; j < count; j++) {
        narrow.unknowns[UNKNOWN_GAINS + j] = c->unknowns[UNKNOWN_GAINS + kept[j]] - mean;
        narrow.unknowns[UNKNOWN_GAINS + count + j] = c->unknowns[knees_at(on) + kept[j]];
    }
    return narrow;
}

double candidate_noise(const study *on, const candidate *c) {
    return LEAST_NOISE +
           (isnan(on->fixed_noise) ? exp(c->unknowns[UNKNOWN_NOISE]) : on->fixed_noise);
}

double candidate_gamma(const candidate *c) {
    return exp((c->kernel == KERNEL_LAPLACE ? 1 : 2) * c->unknowns[UNKNOWN_SCALE]);
}

/* Bends one column and scales it to unit spread. Returns the factor that did so. `by_knee`, if
 * given, gets the result's derivative with respect to the logarithm of the knee. */
static double bend_column(const study *on, const candidate *c, size_t j, dense bent,
                          dense by_knee) {
    double knee = exp(c->unknowns[knees_at(on) + j]), count = (double)bent.rows;
    double mean = 0, squares = 0, products = 0, by_size = 1 / knee;
    for (size_t i = 0; i < bent.rows; i++) {
        /* This is asinh, at a third of the cost: only absolute errors matter here. */
        double u = dense_row(on->inputs, i)[j] * by_size, root = sqrt(u * u + 1);
        mean += dense_row(bent, i)[j] = copysign(log(fabs(u) + root), u);
        if (by_knee.at)
            dense_row(by_knee, i)[j] = -u / root;
    }
    mean /= count;
    for (size_t i = 0; i < bent.rows; i++) {
        double deviation = dense_row(bent, i)[j] - mean;
        squares += deviation * deviation;
        products += by_knee.at ? deviation * dense_row(by_knee, i)[j] : 0;
    }
    double factor = sqrt(count / squares), growth = products / squares;
    for (size_t i = 0; i < bent.rows; i++) {
        double value = dense_row(bent, i)[j] *= factor;
        if (by_knee.at)
            dense_row(by_knee, i)[j] = dense_row(by_knee, i)[j] * factor - value * growth;
    }
    return factor;
}

/* The points before mixing, and the steps on the way to them. */
typedef struct unmixed {
    dense points, by_knee;
    double *spread_factors;
} unmixed;

static unmixed scale_columns(job *work, const study *on, const candidate *c, bool differentiate) {
    dense inputs = on->inputs;
    unmixed u = {dense_scratch_copy(work, inputs),
                 differentiate ? dense_scratch(work, inputs.rows, inputs.cols) : (dense){0},
                 scratch_doubles(work, inputs.cols, 1)};
    double *gains = scratch_doubles(work, inputs.cols, 1);
    for (size_t j = 0; j < inputs.cols && job_ok(work); j++) {
        gains[j] = exp(c->unknowns[UNKNOWN_SCALE] + c->unknowns[UNKNOWN_GAINS + j]);
        if (is_bent(on, j))
            u.spread_factors[j] = bend_column(on, c, j, u.points, u.by_knee);
    }
    for (size_t i = 0; i < inputs.rows && job_ok(work); i++) {
        for (size_t j = 0; j < inputs.cols; j++)
            dense_row(u.points, i)[j] *= gains[j];
        for (size_t j = 0; j < inputs.cols && differentiate; j++)
            dense_row(u.by_knee, i)[j] *= gains[j];
    }
    return u;
}

static dense mixing_of(const study *on, double *unknowns) {
    return dense_of(unknowns + mixing_at(on), on->inputs.cols, on->inputs.cols);
}

static dense mix(job *work, const study *on, const candidate *c, dense points) {
    if (c->level != LEVEL_MIXED || !job_ok(work))
        return points;
    dense mixed = dense_scratch_copy(work, points);
    dense_multiply(work, mixed, 1, as_is(points), as_is(mixing_of(on, c->unknowns)), points.cols);
    return mixed;
}

dense candidate_points(job *work, const study *on, const candidate *c) {
    return mix(work, on, c, scale_columns(work, on, c, false).points);
}

input_metric candidate_metric(job *work, const study *on, const candidate *c) {
    size_t inputs = on->drawn->rows.inputs, columns = on->inputs.cols;
    input_metric metric = {scratch_new(work, inputs, 1, sizeof(column_warp)), {0}};
    if (c->level == LEVEL_MIXED)
        metric.mixing = dense_of(scratch_doubles(work, inputs, columns), inputs, columns);
    unmixed u = scale_columns(work, on, c, false);
    for (size_t j = 0; j < columns && job_ok(work); j++) {
        column_warp *warp = &metric.warps[on->columns[j]];
        *warp = on->warps[on->columns[j]];
        warp->gain = (is_bent(on, j) ? u.spread_factors[j] : warp->gain) *
                     exp(c->unknowns[UNKNOWN_GAINS + j]);
        warp->knee *= exp(c->unknowns[knees_at(on) + j]);
        for (size_t l = 0; l < metric.mixing.cols; l++)
            dense_row(metric.mixing, on->columns[j])[l] =
                (l == j) + dense_row(mixing_of(on, c->unknowns), j)[l];
    }
    return metric;
}

block_ridge candidate_ridge(const study *on, const candidate *c, dense points, block_ridge blocks) {
    blocks.kernel = c->kernel;

    blocks.noise = candidate_noise(on, c);
    blocks.points = points;
    blocks.targets = on->targets;
    blocks.trust = on->drawn->trust;
    return blocks;
}

static void pull_back(job *work, const study *on, const candidate *c, unmixed u, dense by_points,
                      double *gradient) {
    if (c->level == LEVEL_MIXED) {
        dense by_mixed = dense_scratch_copy(work, by_points);
        dense_multiply(work, mixing_of(on, gradient), 1, transposed(u.points), as_is(by_mixed),
                       by_mixed.rows);
        dense_multiply(work, by_points, 1, as_is(by_mixed), transposed(mixing_of(on, c->unknowns)),
                       by_mixed.cols);
    }
    double *by_gain = gradient + UNKNOWN_GAINS, *by_knee = gradient + knees_at(on);
    for (size_t i = 0; i < by_points.rows; i++)
        for (size_t j = 0; j < by_points.cols; j++) {
            by_gain[j] += dense_row(by_points, i)[j] * dense_row(u.points, i)[j];
            by_knee[j] += dense_row(by_points, i)[j] * dense_row(u.by_knee, i)[j];
        }
    for (size_t j = 0; j < by_points.cols; j++)
        gradient[UNKNOWN_SCALE] += by_gain[j];
}

static double add_prior(const double *unknowns, size_t first, size_t count, double mean,
                        double spread, double *gradient) {
    double penalty = 0;
    for (size_t i = first; i < first + count; i++) {
        double distance = (unknowns[i] - mean) / spread;
        penalty += distance * distance / 2;
        gradient[i] += distance / spread;
    }
    return penalty;
}

double candidate_loss(job *work, const study *on, const candidate *c, block_ridge ridge,
                      double *gradient) {
    size_t columns = on->inputs.cols, size = candidate_size(on, c->level);
    scratch_mark mark = scratch_top(work);
    unmixed u = scale_columns(work, on, c, true);
    ridge = candidate_ridge(on, c, mix(work, on, c, u.points), ridge);
    block_result result = {.by_points = dense_scratch(work, u.points.rows, columns)};
    block_ridge_evaluate(work, &ridge, &result);
    memset(gradient, 0, size * sizeof *gradient);
    if (job_ok(work) && isfinite(result.loss))
        pull_back(work, on, c, u, result.by_points, gradient);
    scratch_release(work, mark);
    if (isnan(on->fixed_noise))
        gradient[UNKNOWN_NOISE] = result.by_log_noise * (1 - LEAST_NOISE / ridge.noise);

    /* Half the rows times the logarithm of the error is a log likelihood, to weigh priors against.
     */
    double evidence = (double)ridge.count / 2 * (on->drawn->rows.classes ? LABEL_EVIDENCE : 1);
    for (size_t i = 0; i < size; i++)
        gradient[i] *= evidence / result.loss;
    const double *x = c->unknowns;
    double loss =
        evidence * log(result.loss) + add_prior(x, UNKNOWN_NOISE, 1, 0, NOISE_SPREAD, gradient) +
        add_prior(x, UNKNOWN_SCALE, 1, standard_scale(on, c->kernel), SCALE_SPREAD, gradient) +
        add_prior(x, UNKNOWN_GAINS, columns, 0, GAIN_SPREAD, gradient) +
        add_prior(x, knees_at(on), columns, 0, KNEE_SPREAD, gradient) +
        add_prior(x, mixing_at(on), size - mixing_at(on), 0, MIXING_SPREAD, gradient);
    if (c->level == LEVEL_SHARED)
        memset(gradient + UNKNOWN_GAINS, 0, 2 * columns * sizeof *gradient);
    if (c->kernel == KERNEL_LAPLACE)
        memset(gradient + knees_at(on), 0, columns * sizeof *gradient);
    return loss;
}
