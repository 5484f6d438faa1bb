/* Forward selection on step functions. A variable's statistic is the χ² of the residuals' sums in
 * its bins, as a z-score (Wilson and Hilferty), and must exceed the largest that chance would give
 * among so many. Those that pass take their bins' means out of the residuals, the strongest first,
 * which uncovers weaker ones. A variable that acts only together with one of the strongest shows in
 * the residuals times the side of its median that that one is on.
 */
#include "training/screening.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

enum { BINS = 6, PASSES = 3, LEADERS = 3, MAX_SCREENED_ROWS = 1 << 14 };

typedef struct screening {
    const training_set *w;
    dense residuals;
    double variance;
    weighted_value *ranks; /* minus a variable's z-score, and its number */
} screening;

/* Returns the z-score. With `take`, also removes the variable's effect if it is above `bar`. */
static double test_variable(job *work, const screening *s, size_t v, bool take, double bar) {
    const training_variable *of = &s->w->variables[v];
    size_t rows = s->residuals.rows, outputs = s->residuals.cols;
    double borders[BINS + 1], squares = 0, freedom = -1;
    size_t count = of->levels ? of->levels : variable_quantiles(of, BINS + 1, borders);
    size_t skipped = count > BINS; /* the least value needs no bin of its own among many */
    scratch_mark mark = scratch_top(work);
    size_t *bins = scratch_uninitialised(work, rows, 1, sizeof *bins);
    dense sums = scores_scratch(work, count + 1, outputs + 1);
    if (!job_ok(work))
        return 0;
    for (size_t i = 0; i < rows; i++) {
        double value = of->values[i], weight = s->w->on.weights[i];
        bins[i] = isnan(value) ? count
                  : of->levels ? (size_t)value
                               : sorted_position(borders + skipped, count - skipped, value);
        for (size_t r = 0; r < outputs; r++)
            dense_row(sums, bins[i])[r] += weight * dense_row(s->residuals, i)[r];
        dense_row(sums, bins[i])[outputs] += weight;
    }
    /* A bin of a few rows is shrunk, so that one outlier in it is not taken for an effect. */
    for (size_t b = 0; b <= count; b++) {
        double *bin = dense_row(sums, b), weight = bin[outputs] + 2;
        freedom += bin[outputs] / weight;
        for (size_t r = 0; r < outputs; r++) {
            squares += bin[r] * bin[r] / weight;
            bin[r] /= weight;
        }
    }
    freedom = fmax(freedom, 0.5) * (double)outputs;
    double z =
        (cbrt(squares / s->variance / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
    for (size_t i = 0; i < rows && take && z > bar; i++)
        for (size_t r = 0; r < outputs; r++)
            dense_row(s->residuals, i)[r] -= dense_row(sums, bins[i])[r];
    scratch_release(work, mark);
    return z;
}

static void rank_variable(job *worker, void *context, size_t v) {
    const screening *s = context;
    double z = s->w->variables[v].weak ? test_variable(worker, s, v, false, 0) : 0;
    s->ranks[v] = (weighted_value){-z, (double)v};
}

/* Centres the residuals, and returns their variance. */
static double centre_residuals(dense residuals, const double *weights) {
    double squares = 0, total = 0;
    for (size_t r = 0; r < residuals.cols; r++) {
        double sum = 0, weight = 0;
        for (size_t i = 0; i < residuals.rows; i++) {
            sum += weights[i] * dense_row(residuals, i)[r];
            weight += weights[i];
        }
        for (size_t i = 0; i < residuals.rows; i++)
            squares += weights[i] * pow(dense_row(residuals, i)[r] -= sum / weight, 2);
        total += weight;
    }
    return fmax(squares / total, 1e-30);
}

/* Returns how many are strong now, and lists the first few of them. */
static size_t select_variables(job *work, screening *s, size_t strong, size_t *leaders) {
    const training_set *w = s->w;
    double bar = sqrt(2 * log((double)w->count));
    s->variance = centre_residuals(s->residuals, w->on.weights);
    parallel_for(work, w->count, 200 * (double)s->residuals.rows * (double)w->count, rank_variable,
                 s);
    sort_weighted(s->ranks, w->count);
    for (size_t at = 0; at < w->count && -s->ranks[at].value > bar && job_ok(work); at++) {
        size_t v = (size_t)s->ranks[at].weight;
        if (strong < MAX_STRONG_VARIABLES && test_variable(work, s, v, true, bar) > bar) {
            w->variables[v].weak = false;
            if (strong < LEADERS)
                leaders[strong] = v;
            strong++;
        }
    }
    return strong;
}

void screen_variables(job *work, training_set *w) {
    if (w->count <= MAX_STRONG_VARIABLES)
        return;
    scratch_mark mark = scratch_top(work);
    size_t rows = min_size(w->rows.rows, MAX_SCREENED_ROWS), strong = 0, leaders[LEADERS] = {0};
    dense residuals =
        dense_scratch_copy(work, dense_block(w->on.targets, 0, 0, rows, w->on.targets.cols));
    dense products = dense_scratch(work, rows, residuals.cols);
    screening s = {w, residuals, 0, scratch_new(work, w->count, 1, sizeof(weighted_value))};
    for (size_t v = 0; v < w->count; v++)
        w->variables[v].weak = true;
    for (size_t pass = 0, before = SIZE_MAX; pass < PASSES && strong != before && job_ok(work);
         pass++) {
        before = strong;
        strong = select_variables(work, &s, strong, leaders);
    }
    s.residuals = products;
    for (size_t l = 0, count = min_size(strong, LEADERS); l < count && job_ok(work); l++) {
        const training_variable *leader = &w->variables[leaders[l]];
        for (size_t i = 0; i < rows; i++)
            for (size_t r = 0; r < products.cols; r++)
                dense_row(products, i)[r] =
                    (leader->values[i] > leader->median ? 1 : -1) * dense_row(residuals, i)[r];
        strong = select_variables(work, &s, strong, leaders);
    }
    scratch_release(work, mark);
}

training_set training_set_screened(job *work, const settings *set, const dataset *rows,
                                   size_t first_output, size_t outputs, grouping together) {
    training_set w = training_set_new(work, set, rows, first_output, outputs, together);
    training_set_use_loss(work, &w,
                          !rows->classes ? &SQUARED_LOSS
                          : outputs == 1 ? &LOGISTIC_LOSS
                                         : &SOFTMAX_LOSS);
    if (job_ok(work))
        screen_variables(work, &w);
    return w;
}
