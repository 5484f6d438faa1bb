/* The sizes of held-out errors are fitted by effects under a log link, which are cross-validated in
 * turn. Each error over its own held-out size is a sample of Z, whose quantiles are then those of
 * normalised conformal prediction: the k-th of n errors stands for the level k/(n + 1).
 */
#include "ensemble/fit_errors.h"

#include "ensemble/limits.h"
#include "learners/effects/effects.h"
#include "validation/conformal.h"
#include "validation/stacking.h"

/* A window of twice these rows has a dozen beyond each end of a 95% interval. */
enum {
    ROWS_PER_ANCHOR = 250,
    MAX_ANCHORS = 12,
    SCALE_FOLDS = 4,
    SCALE_KNOTS = 160,
    LIKENESS_ROWS = 96,
    TRAINING_ERROR_ROWS = 512
};
/* A training row has a share in several landmarks, which a new row would not. */
enum { OWN_LANDMARKS = 8 };

/* With more outputs, each one's errors are sized by its prediction alone. */
enum { MAX_OUTPUTS_BY_COLUMN = 8 };

/* The prior of the size effects' weight, about 1. It is wide, so that the rows can switch them off.
 */
static const double SIZE_WEIGHT_DEVIATION = 1;
/* Beyond this many unknowns per row, Akaike's estimate of their optimism means little. */
static const double MAX_UNKNOWNS_PER_ROW = 0.5;

typedef struct errors {
    size_t count;
    double *means, *values; /* in the training set's units */
    double *sizes;
    double optimism;   /* of the sizes, as in stacking.h */
    double redundancy; /* the rows that are worth one independent row */
} errors;

static errors errors_of(job *work, const training_set *w, size_t r, dense held_out) {
    size_t count = held_out.rows;
    errors found = {.count = count,
                    .means = scratch_doubles(work, count, 1),
                    .values = scratch_doubles(work, count, 1)};
    link_kind link = link_of(w, w->first_output + r);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        double score = dense_row(held_out, i)[r];
        found.means[i] = link == LINK_LOG     ? exp(fmin(score, 40))
                         : link == LINK_FLOOR ? fmax(score, -w->centres[r] / w->scales[r])
                                              : score;
        found.values[i] = dense_row(w->on.targets, i)[r] - found.means[i];
    }
    return found;
}

/* The validated rows, with their prediction as one more variable and their errors' sizes as y. */
static training_set size_problem(job *work, const training_set *w, const errors *of, double typical,
                                 effort *how) {
    training_set sizes = training_set_view(work, w, WITH_CONSTRAINED);
    folds *split = &sizes.on.split;
    *how = *w->effort;
    how->knots = SCALE_KNOTS;
    sizes.effort = how;
    sizes.rows.rows = of->count;
    sizes.on.loss = &GAMMA_LOSS;
    sizes.on.targets = scores_scratch(work, of->count, 1);
    sizes.on.base = scratch_doubles(work, 1, 1);
    split->count = split->validated;
    split->forward = false;
    if (split->count == 1)
        for (size_t f = 1; f <= (split->count = SCALE_FOLDS); f++)
            split->start[f] = part_start(of->count, SCALE_FOLDS, f);
    split->validated = split->count;
    sizes.count = w->on.targets.cols > MAX_OUTPUTS_BY_COLUMN ? 0 : sizes.count;
    for (size_t v = 0; v < sizes.count; v++)
        sizes.variables[v].direction = 0;
    training_variable means = summarise_values(work, of->means, of->count);
    means.of = (variable){.column = w->rows.schema->columns};
    if (job_ok(work) && means.high - means.low > 1e-9)
        sizes.variables[sizes.count++] = means;
    for (size_t i = 0; i < of->count && job_ok(work); i++)
        sizes.on.targets.at[i] = fabs(of->values[i]) / typical;
    return sizes;
}

/* Effects that follow chance make some intervals too narrow, and others wide to no purpose. So they
 * are weighed against one size for all rows, as the members are against each other. */
static void weigh_sizes(job *work, const folded_targets *on, additive_model *fitted) {
    double bias = 0;
    stack alone = {.count = 1,
                   .offsets = {(double *)on->base, fitted->held_out.rows, 1, 0},
                   .scores = {dense_scratch_copy(work, fitted->held_out)},
                   .optimism = {fitted->optimism},
                   .deviation = SIZE_WEIGHT_DEVIATION,
                   .total_deviation = SIZE_WEIGHT_DEVIATION,
                   .weights = {1},
                   .biases = &bias};
    stack_solve(work, on, &alone);
    if (!job_ok(work))
        return;
    stack_scores(&alone, fitted->held_out);
    effects_scale(&fitted->terms, alone.weights);
    fitted->terms.constant[0] += bias;
    fitted->optimism *= alone.weights[0];
}

static effect_sum fit_sizes(job *work, const training_set *w, errors *of) {
    double typical = 0, weight = 0;
    for (size_t i = 0; i < of->count; i++) {
        typical += w->on.weights[i] * fabs(of->values[i]);
        weight += w->on.weights[i];
    }
    typical = fmax(typical / weight, 1e-300);
    effort how;
    training_set sizes = size_problem(work, w, of, typical, &how);
    additive_model fitted = job_ok(work) ? fit_effects(work, &sizes) : (additive_model){0};
    if (job_ok(work))
        weigh_sizes(work, &sizes.on, &fitted);
    of->optimism = fitted.optimism;
    of->sizes = fitted.held_out.at;
    for (size_t i = 0; i < of->count && job_ok(work); i++)
        of->sizes[i] = typical * exp(fmax(-40, fmin(of->sizes[i], 40)));
    if (job_ok(work))
        fitted.terms.constant[0] += log(typical);
    return fitted.terms;
}

/* A level that only one fold has was unknown when its rows were predicted, unless they were
 * predicted from `all_rows`. */
static void add_unknown_levels(job *work, const training_set *w, const training_variable *of,
                               double variance, bool all_rows, const errors *sized) {
    const folds *split = &w->on.split;
    scratch_mark mark = scratch_top(work);
    unsigned *folds_of = scratch_new(work, of->levels, 1, sizeof *folds_of);
    for (size_t f = 0; f < split->count && folds_of; f++)
        for (size_t i = split->start[f]; i < split->start[f + 1]; i++)
            if (!isnan(of->values[i]))
                folds_of[(size_t)of->values[i]] |= 1u << f;
    for (size_t i = 0; i < sized->count && folds_of; i++) {
        unsigned seen = isnan(of->values[i]) ? 0 : folds_of[(size_t)of->values[i]];
        double slope = w->on.loss->link == LINK_LOG ? sized->means[i] : 1;
        if ((all_rows ? seen : seen & (seen - 1)) == 0)
            sized->sizes[i] = hypot(sized->sizes[i], MEAN_ERROR_SIZE * sqrt(variance) * slope);
    }
    scratch_release(work, mark);
}

/* Kish's design effect: errors of one group are alike, and so tell less than their number. */
static double redundancy_of(job *work, const folds *split, const errors *of) {
    double *relative = scratch_doubles(work, of->count, 1);
    if (!relative)
        return 1;
    for (size_t i = 0; i < of->count; i++)
        relative[i] = of->values[i] / of->sizes[i];
    return 1 + (mean_group_size(split, of->count) - 1) *
                   intraclass_correlation(split, of->count, relative, 1);
}

/* Each anchor has the rows whose predictions rank nearest its own. */
static void fit_shapes(job *work, const training_set *w, const errors *of, double stretch,
                       error_model *made) {
    size_t count = of->count,
           parts = min_size(MAX_ANCHORS + 1, max_size(2, (size_t)((double)count / of->redundancy) /
                                                             ROWS_PER_ANCHOR));
    weighted_value *ranked = scratch_new(work, count, 2, sizeof *ranked);
    made->means = memory_doubles(work, parts, 1);
    made->quantiles = memory_doubles(work, parts, ERROR_QUANTILES);
    if (!job_ok(work))
        return;
    weighted_value *nearest = ranked + count;
    for (size_t i = 0; i < count; i++)
        ranked[i] = (weighted_value){of->means[i], (double)i};
    sort_weighted(ranked, count);
    for (size_t a = 1; a < parts; a++) {
        size_t first = part_start(count, parts, a - 1),
               size = part_start(count, parts, a + 1) - first;
        double mean = ranked[part_start(count, parts, a)].value;
        if (made->anchors && mean <= made->means[made->anchors - 1])
            continue;
        for (size_t k = 0; k < size; k++) {
            size_t i = (size_t)ranked[first + k].weight;
            nearest[k] = (weighted_value){stretch * of->values[i] / of->sizes[i], w->on.weights[i]};
        }
        order_values(nearest, size);
        double *quantiles = made->quantiles + made->anchors * ERROR_QUANTILES;
        for (int q = 0; q < ERROR_QUANTILES; q++) {
            double probability = 1 / (1 + exp(-ERROR_LOG_ODDS_STEP * (q - ERROR_QUANTILES / 2)));
            quantiles[q] = fmax(conformal_quantile(nearest, size, of->redundancy, probability),
                                q ? quantiles[q - 1] : -INFINITY);
        }
        made->means[made->anchors++] = mean;
    }
}

/* The latest fold is the best guide to what follows it, so it counts if its errors were larger. */
static double forecast_stretch(const folds *split, const errors *of) {
    double latest = 0, all = 0;
    for (size_t i = 0; i < of->count; i++) {
        all += fabs(of->values[i]) / of->sizes[i] / (double)of->count;
        latest +=
            i < split->start[1] ? fabs(of->values[i]) / of->sizes[i] / (double)split->start[1] : 0;
    }
    return latest > all ? latest / all : 1;
}

/* Tuning p unknowns on n independent rows lowers the size of their held-out errors by about e^(p/n)
 * (Akaike). Each member's weight is one of them. */
static double tuning_stretch(const stacked *fitted, const errors *of, double redundancy) {
    double unknowns = fitted->optimism + of->optimism + (double)fitted->count;
    for (const stacked_model *each = fitted->models; each < fitted->models + fitted->count; each++)
        unknowns += each->weight * each->optimism;
    return exp(fmin(unknowns * redundancy / (double)of->count, MAX_UNKNOWNS_PER_ROW));
}

/* A fold is predicted without a k-th of the rows, which the final fit has. The variance of the fit
 * falls as 1/n, and its share of the held-out squared error is the mean leverage: one less the
 * ratio of training errors to held-out ones (Craven and Wahba, 1979). That fails for rows in
 * groups. */
static double learning_shrinkage(const training_set *w, const errors *held_out,
                                 const errors *trained) {
    double training = 0, unseen = 0;
    for (size_t i = 0; i < trained->count; i++) {
        training += w->on.weights[i] * fabs(trained->values[i]) / held_out->sizes[i];
        unseen += w->on.weights[i] * fabs(held_out->values[i]) / held_out->sizes[i];
    }
    double leverage = !w->on.split.groups && training < unseen ? 1 - training / unseen : 0;
    return sqrt(1 - leverage / (double)w->on.split.count);
}

dense training_scores(job *work, const training_set *w, const member_sum *sum) {
    size_t rows = min_size(TRAINING_ERROR_ROWS, validated_rows(&w->on.split));
    dense scores = scores_scratch(work, rows, w->on.targets.cols);
    if (job_ok(work))
        sum_scores(work, sum, &w->rows, 0, scores);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        kernels_f64()->add_scaled(dense_row(scores, i), 1, w->on.base, scores.cols);
    return scores;
}

/* The sizes were fitted to errors about a known level. A forecast also errs in the level. */
static void use_forecasts(job *work, const fitted_side *side, errors *of) {
    const training_set *w = &side->set;
    errors ahead = errors_of(work, w, 0, dense_of(side->forecasts, of->count, 1));
    for (size_t i = 0; i < of->count && job_ok(work); i++) {
        double unit = side->relative ? ahead.means[i] + *w->centres / *w->scales : 1;
        of->sizes[i] = hypot(of->sizes[i], unit * side->error_sizes[i]);
    }
    of->means = ahead.means;
    of->values = ahead.values;
}

error_model fit_error_model(job *work, const fitted_side *side, size_t r, dense trained,
                            const column_variances *variances) {
    const training_set *w = &side->set;
    const stacked *fitted = &side->fitted;
    scratch_mark mark = scratch_top(work);
    bounds within = bounds_of(w, w->first_output + r);
    error_model made = {
        .output = w->first_output + r,
        .centre = w->centres[r],
        .scale = w->scales[r] > 0 ? w->scales[r] : 1,
        .low = within.low,
        .high = within.high,
        .variances = {variances->count, memory_copy(work, variances->each, variances->count,
                                                    sizeof *variances->each)}};
    errors of = errors_of(work, w, r, fitted->held_out), own = errors_of(work, w, r, trained);
    if (job_ok(work))
        made.log_scale = fit_sizes(work, w, &of);
    for (const training_variable *each = w->variables; each < w->variables + w->count; each++)
        for (size_t c = 0; c < variances->count && each->of.kind == VARIABLE_LEVEL && job_ok(work);
             c++)
            if (variances->each[c].column == each->of.column)
                add_unknown_levels(work, w, each, variances->each[c].unknown,
                                   fitted->weighed_on != NULL, &of);
    if (side->forecasts && job_ok(work))
        use_forecasts(work, side, &of);
    if (job_ok(work)) {
        const folds *split = &w->on.split;
        of.redundancy = redundancy_of(work, split, &of);
        /* Most of what is tuned concerns differences within a period, so periods count in full. */
        double stretch =
            side->forecasts || fitted->weighed_on ? tuning_stretch(fitted, &of, 1)
            : split->forward
                ? forecast_stretch(split, &of) * tuning_stretch(fitted, &of, 1)
                : learning_shrinkage(w, &of, &own) * tuning_stretch(fitted, &of, of.redundancy);
        fit_shapes(work, w, &of, stretch, &made);
    }
    scratch_release(work, mark);
    return made;
}

kernel_variance fit_kernel_variance(job *work, const training_set *w, const stacked *fitted,
                                    const member *kernel, double alpha, double limit) {
    double likeness[LIKENESS_ROWS] = {0}, noise = 0, usual = 1;
    size_t count = min_size(LIKENESS_ROWS, w->rows.rows), chosen[LIKENESS_ROWS] = {0};
    scratch_mark mark = scratch_top(work);
    for (size_t i = 0; i < count; i++)
        chosen[i] = part_start(w->rows.rows, count, i);
    dataset probes = dataset_subset(work, &w->rows, chosen, count, NULL);
    if (job_ok(work))
        nearest_kernel_values(work, kernel, &probes, 0, count, OWN_LANDMARKS, likeness);
    scratch_release(work, mark);
    for (size_t i = 0; i < count; i++)
        usual = fmin(usual, likeness[i]);
    dense scores = fitted->held_out;
    for (size_t at = 0; at < scores.rows * scores.cols; at++) {
        double mean = w->on.loss->link == LINK_LOG ? exp(fmin(scores.at[at], 40)) : scores.at[at];
        noise += pow(w->on.targets.at[at] - mean, 2) / (double)(scores.rows * scores.cols);
    }
    /* Alpha is the ratio of the noise to the kernel's variance. */
    return (kernel_variance){
        .usual = usual, .amplitude = fmin(noise / alpha, 1e30), .limit = limit};
}
