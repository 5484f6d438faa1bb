/* Column j of the points is e^(scale + gain_j)·u_j, where u_j has unit spread and, if the column is
 * bent, is asinh(x_j / e^knee_j) rescaled to keep that spread. A mixed metric multiplies by I + E.
 * Gaussian priors hold gains, knees and E near zero, so that few rows move them little.
 */
#include "tuning/candidate.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* The priors' standard deviations. */
static const double NOISE_DEVIATION = 10, SCALE_DEVIATION = 3, GAIN_DEVIATION = 1.5,
                    KNEE_DEVIATION = 2, MIXING_DEVIATION = 0.2;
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

metric_problem metric_problem_new(job *work, const sample *drawn, const column_warp *warps,
                                  double fixed_noise) {
    const dataset *rows = &drawn->rows;
    metric_problem on = {drawn,
                         warps,
                         scratch_new(work, rows->inputs, 1, sizeof(size_t)),
                         dense_scratch(work, rows->inputs, rows->rows),
                         dense_scratch(work, rows->rows, rows->outputs),
                         fixed_noise};
    double *x = scratch_doubles(work, rows->inputs, 1);
    on.inputs.rows = 0;
    if (!job_ok(work))
        return on;
    for (size_t j = 0; j < rows->inputs; j++)
        if (warps[j].gain > 0)
            on.columns[on.inputs.rows++] = j;
    for (size_t i = 0; i < rows->rows; i++) {
        dataset_inputs(rows, i, x);
        dataset_targets(rows, i, dense_row(on.targets, i));
        for (size_t c = 0; c < on.inputs.rows; c++) {
            column_warp warp = warps[on.columns[c]];
            double offset = x[on.columns[c]] - warp.centre;
            dense_row(on.inputs, c)[i] =
                snapped(warp.knee > 0 ? offset / warp.knee : offset * warp.gain);
        }
    }
    standardise_targets(drawn, &on.targets);
    return on;
}

static size_t knees_at(const metric_problem *on) {
    return UNKNOWN_GAINS + on->inputs.rows;
}

static size_t mixing_at(const metric_problem *on) {
    return UNKNOWN_GAINS + 2 * on->inputs.rows;
}

size_t candidate_size(const metric_problem *on, metric_form form) {
    return mixing_at(on) + (form == METRIC_MIXED ? on->inputs.rows * on->inputs.rows : 0);
}

static bool is_bent(const metric_problem *on, size_t column) {
    return on->warps[on->columns[column]].knee > 0;
}

double candidate_freedom(const metric_problem *on, metric_form form) {
    double columns = (double)on->inputs.rows, knees = 0;
    for (size_t j = 0; j < on->inputs.rows; j++)
        knees += is_bent(on, j);
    /* Their priors leave knees and mixing about half free. */
    return 2 + (form >= METRIC_COLUMNS ? columns - 1 + knees / 2 : 0) +
           (form == METRIC_MIXED ? columns * (columns - 1) / 4 : 0);
}

/* Puts a typical pair of points at a kernel value near a half. */
static double standard_scale(const metric_problem *on, map_kernel kernel) {
    double columns = fmax(1, (double)on->inputs.rows);
    return kernel == KERNEL_LAPLACE ? log(0.5 / columns) : log(0.3 / columns) / 2;
}

candidate candidate_new(job *work, const metric_problem *on, map_kernel kernel, metric_form form,
                        const candidate *from) {
    candidate c = {kernel, form, scratch_doubles(work, candidate_size(on, form), 1)};
    if (!c.unknowns)
        return c;
    if (from)
        memcpy(c.unknowns, from->unknowns,
               candidate_size(on, from->form < form ? from->form : form) * sizeof(double));
    else
        c.unknowns[UNKNOWN_NOISE] = log(0.05);
    c.unknowns[UNKNOWN_SCALE] +=
        standard_scale(on, kernel) - (from ? standard_scale(on, from->kernel) : 0);
    return c;
}

metric_problem metric_problem_select(job *work, const metric_problem *on, const size_t *kept,
                                     size_t count) {
    metric_problem narrow = *on;
    narrow.columns = scratch_new(work, count, 1, sizeof(size_t));
    narrow.inputs = dense_scratch(work, count, on->inputs.cols);
    for (size_t j = 0; j < count && job_ok(work); j++) {
        narrow.columns[j] = on->columns[kept[j]];
        memcpy(dense_row(narrow.inputs, j), dense_row(on->inputs, kept[j]),
               on->inputs.cols * sizeof(double));
    }
    return narrow;
}

candidate candidate_select(job *work, const metric_problem *on, const candidate *c,
                           const size_t *kept, size_t count) {
    candidate narrow = {c->kernel, METRIC_COLUMNS,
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

double candidate_noise(const metric_problem *on, const candidate *c) {
    return LEAST_NOISE +
           (isnan(on->fixed_noise) ? exp(c->unknowns[UNKNOWN_NOISE]) : on->fixed_noise);
}

double candidate_gamma(const candidate *c) {
    return exp((c->kernel == KERNEL_LAPLACE ? 1 : 2) * c->unknowns[UNKNOWN_SCALE]);
}

/* Bends one column in place and scales it to unit spread. Returns the factor that did so. `by_knee`
 * gets the result's derivative with respect to the logarithm of the knee. */
static double bend(double *values, size_t count, double knee, double *by_knee) {
    double mean = 0, squares = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        /* This is asinh, at a third of the cost: only absolute errors matter here. */
        double u = values[i] / knee, root = sqrt(u * u + 1);
        mean += values[i] = copysign(log(fabs(u) + root), u);
        by_knee[i] = -u / root;
    }
    mean /= (double)count;
    for (size_t i = 0; i < count; i++) {
        squares += (values[i] - mean) * (values[i] - mean);
        products += (values[i] - mean) * by_knee[i];
    }
    double factor = sqrt((double)count / squares), growth = products / squares;
    for (size_t i = 0; i < count; i++) {
        values[i] *= factor;
        by_knee[i] = by_knee[i] * factor - values[i] * growth;
    }
    return factor;
}

/* The points before mixing, and the steps on the way to them. Each has a row per column. */
typedef struct unmixed {
    const metric_problem *on;
    const candidate *c;
    dense columns, by_knee;
    double *spread_factors;
} unmixed;

static void scale_column(job *worker, void *context, size_t j) {
    (void)worker;
    const unmixed *u = context;
    const double *unknowns = u->c->unknowns, *inputs = dense_row(u->on->inputs, j);
    double gain = exp(unknowns[UNKNOWN_SCALE] + unknowns[UNKNOWN_GAINS + j]);
    double *values = dense_row(u->columns, j), *by_knee = dense_row(u->by_knee, j);
    size_t count = u->columns.cols;
    if (is_bent(u->on, j)) {
        inputs = memcpy(values, inputs, count * sizeof *values);
        u->spread_factors[j] = bend(values, count, exp(unknowns[knees_at(u->on) + j]), by_knee);
        for (size_t i = 0; i < count; i++)
            by_knee[i] *= gain;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = gain * inputs[i];
}

static dense unset_scratch(job *work, size_t rows, size_t cols) {
    return dense_of(scratch_uninitialised(work, rows, cols, sizeof(double)), rows, cols);
}

static unmixed scale_columns(job *work, const metric_problem *on, const candidate *c) {
    dense inputs = on->inputs;
    unmixed u = {on, c, unset_scratch(work, inputs.rows, inputs.cols),
                 unset_scratch(work, inputs.rows, inputs.cols),
                 scratch_doubles(work, inputs.rows, 1)};
    parallel_for(work, inputs.rows, 100 * (double)inputs.rows * (double)inputs.cols, scale_column,
                 &u);
    return u;
}

static dense mixing_of(const metric_problem *on, double *unknowns) {
    return dense_of(unknowns + mixing_at(on), on->inputs.rows, on->inputs.rows);
}

/* The first `count` points, a row each. */
static dense mix(job *work, const unmixed *u, size_t count) {
    dense points = unset_scratch(work, count, u->columns.rows);
    if (!job_ok(work))
        return points;
    dense_assign(points, transposed(u->columns));
    if (u->c->form == METRIC_MIXED)
        dense_multiply(work, points, 1, transposed(u->columns),
                       as_is(mixing_of(u->on, u->c->unknowns)), points.cols);
    return points;
}

dense candidate_points(job *work, const metric_problem *on, const candidate *c) {
    unmixed u = scale_columns(work, on, c);
    return mix(work, &u, u.columns.cols);
}

input_metric candidate_metric(job *work, const metric_problem *on, const candidate *c) {
    size_t inputs = on->drawn->rows.inputs, columns = on->inputs.rows;
    input_metric metric = {scratch_new(work, inputs, 1, sizeof(column_warp)), {0}};
    if (c->form == METRIC_MIXED)
        metric.mixing = dense_of(scratch_doubles(work, inputs, columns), inputs, columns);
    unmixed u = scale_columns(work, on, c);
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

block_ridge candidate_ridge(const metric_problem *on, const candidate *c, dense points,
                            block_ridge blocks) {
    blocks.kernel = c->kernel;

    blocks.noise = candidate_noise(on, c);
    blocks.points = points;
    blocks.targets = on->targets;
    blocks.trust = on->drawn->trust;
    return blocks;
}

static void pull_back(job *work, const unmixed *u, dense by_points, double *gradient) {
    const metric_problem *on = u->on;
    size_t count = by_points.rows;
    dense by_columns = unset_scratch(work, by_points.cols, count);
    if (!by_columns.at)
        return;
    dense_assign(by_columns, transposed(by_points));
    if (u->c->form == METRIC_MIXED) {
        dense_multiply(work, mixing_of(on, gradient), 1, as_is(u->columns), as_is(by_points),
                       count);
        dense_multiply(work, by_columns, 1, as_is(mixing_of(on, u->c->unknowns)),
                       transposed(by_points), by_points.cols);
    }
    for (size_t j = 0; j < by_columns.rows; j++) {
        const double *by_column = dense_row(by_columns, j);
        gradient[UNKNOWN_SCALE] += gradient[UNKNOWN_GAINS + j] =
            kernels_f64()->dot(by_column, dense_row(u->columns, j), count);
        if (is_bent(on, j))
            gradient[knees_at(on) + j] =
                kernels_f64()->dot(by_column, dense_row(u->by_knee, j), count);
    }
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

double candidate_loss(job *work, const metric_problem *on, const candidate *c, block_ridge ridge,
                      double *gradient) {
    size_t columns = on->inputs.rows, size = candidate_size(on, c->form);
    scratch_mark mark = scratch_top(work);
    unmixed u = scale_columns(work, on, c);
    ridge = candidate_ridge(on, c, mix(work, &u, ridge.count), ridge);
    block_result result = {.by_points = unset_scratch(work, ridge.count, columns)};
    block_ridge_evaluate(work, &ridge, &result);
    memset(gradient, 0, size * sizeof *gradient);
    if (job_ok(work) && isfinite(result.loss))
        pull_back(work, &u, result.by_points, gradient);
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
        evidence * log(result.loss) + add_prior(x, UNKNOWN_NOISE, 1, 0, NOISE_DEVIATION, gradient) +
        add_prior(x, UNKNOWN_SCALE, 1, standard_scale(on, c->kernel), SCALE_DEVIATION, gradient) +
        add_prior(x, UNKNOWN_GAINS, columns, 0, GAIN_DEVIATION, gradient) +
        add_prior(x, knees_at(on), columns, 0, KNEE_DEVIATION, gradient) +
        add_prior(x, mixing_at(on), size - mixing_at(on), 0, MIXING_DEVIATION, gradient);
    if (c->form == METRIC_SHARED)
        memset(gradient + UNKNOWN_GAINS, 0, 2 * columns * sizeof *gradient);
    if (c->kernel == KERNEL_LAPLACE)
        memset(gradient + knees_at(on), 0, columns * sizeof *gradient);
    return loss;
}
