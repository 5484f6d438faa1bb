/* Iteratively reweighted least squares with Gaussian priors. With working targets z, weights W,
 * dispersion σ², features Φ and the prior's standard deviations D,
 *
 *     B = I + D·ΦᵀWΦ·D/σ²,    θ = D·B⁻¹·D·ΦᵀWz/σ²,    γ_i = 1 − (B⁻¹)_ii.
 *
 * θ and γ renew the variances (evidence.h). A term with many levels stays out of B: its own system
 * is diagonal, and sweeps alternate between it and the rest. Each fold is then predicted from the
 * other rows' sums, at the same variances and weights, unless the variances are many for the rows.
 *
 * Rows of one group share their noise, and so say less than their number about a term that is also
 * alike within groups. Its variance is divided by Moulton's factor 1 + (size − 1)·ρ_term·ρ_noise.
 *
 * Memory is three matrices of the features squared and one per thread, and a few numbers per row.
 */
#include "learners/effects/additive.h"

#include <string.h>

#include "base/parallel.h"
#include "learners/effects/evidence.h"
#include "linalg/isotonic.h"
#include "linalg/triangular.h"

enum { SPARSE_SWEEPS = 3 };

/* The share of the targets' variance that each family has at first. */
static const double FIRST_SHARES[FAMILIES] = {0.5, 0.1, 0.1, 0.2, 0.2};
/* With more tuned variances per row than this, Akaike's estimate falls far short of how much they
 * flatter the folds. */
static const double MOST_TUNED_SHARE = 0.05;
static const double INTERCEPT_VARIANCE = 1e4;
/* The largest entry of B, at which its factor still has digits to spare. */
static const double MAX_PRECISION = 1e11;
/* Newton's step overshoots where a class or a count is rare. */
static const double MAX_SCORE_STEP = 2.5, LEAST_CURVATURE = 1e-6;

typedef struct solver {
    const design *d;
    const folded_targets *on;
    const loss_kind *loss;
    size_t rows, outputs;
    /* Each has a row per output. */
    dense targets, residuals, by_slot, by_feature;
    double *weights, *expansion; /* the working weights, and the scores at which they were found */
    double *spare, *slot_sums, *slot_weights;
    prior_evidence *priors;
    double *likeness, noise_likeness, group_size; /* intraclass correlations */
    double dispersion, *deviations;
    dense gram, factor, lower;
} solver;

static double inflation(const solver *s, size_t t) {
    return 1 + (s->group_size - 1) * s->likeness[t] * s->noise_likeness;
}

/* A prior's prior variance over the dispersion. */
static double prior_ratio(const solver *s, size_t b) {
    return fmin(s->priors[b].variance / (s->dispersion * inflation(s, s->d->priors[b].term)),
                MAX_PRECISION / s->gram.at[0]);
}

static bool is_sparse(const solver *s, size_t b) {
    return s->d->terms[s->d->priors[b].term].sparse;
}

/* Sets the working targets and weights from the scores so far. */
static void reweigh(solver *s, bool first) {
    for (size_t i = 0; i < s->rows && !s->loss->is_quadratic; i++) {
        double step = first ? 0 : s->targets.at[i] - s->residuals.at[i] - s->expansion[i];
        double *score = &s->expansion[i], residual, curvature;
        double most = s->loss->link == LINK_IDENTITY ? INFINITY : MAX_SCORE_STEP;
        *score = first ? s->on->base[0] : *score + fmax(-most, fmin(step, most));
        loss_gradients(s->loss, 1, 1, score, dense_row(s->on->targets, i), NULL, &residual,
                       &curvature);
        curvature = fmax(curvature, LEAST_CURVATURE);
        double target = *score + residual / curvature;
        s->residuals.at[i] += target - s->targets.at[i];
        s->targets.at[i] = target;
        s->weights[i] = s->on->weights[i] * curvature;
    }
}

/* `without` is NULL, or the Gram matrix of rows to leave out. */
static void factor(job *work, solver *s, const dense *without) {
    const design *d = s->d;
    double *deviations = s->deviations;
    deviations[0] = sqrt(fmax(INTERCEPT_VARIANCE, MAX_PRECISION / s->gram.at[0]));
    for (size_t b = 0; b < d->prior_count; b++)
        for (size_t f = 0; f < d->priors[b].count && !is_sparse(s, b); f++)
            deviations[d->priors[b].first + f] = sqrt(prior_ratio(s, b));
    for (size_t i = 0; i < d->features && job_ok(work); i++) {
        double *row = dense_row(s->factor, i);
        const double *all = dense_row(s->gram, i), *part = without ? dense_row(*without, i) : NULL;
        for (size_t j = i; j < d->features; j++)
            row[j] = deviations[i] * deviations[j] * (part ? all[j] - part[j] : all[j]);
        row[i] += 1;
    }
    if (!cholesky(work, s->factor))
        job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
}

/* Takes a term's values out of the residuals (−1), or gives them back (1). */
static void move_term(const solver *s, const design_term *part, size_t r, double sign) {
    design_add_term(part, s->rows, dense_row(s->by_slot, r) + part->first_slot, sign,
                    dense_row(s->residuals, r));
}

static void weigh_residuals(const solver *s, const double *weights, size_t r) {
    for (size_t i = 0; i < s->rows; i++)
        s->spare[i] = weights[i] * dense_row(s->residuals, r)[i];
}

static void solve_dense(const solver *s, const double *weights, size_t r) {
    const design *d = s->d;
    double *residuals = dense_row(s->residuals, r), *by_slot = dense_row(s->by_slot, r);
    double *theta = dense_row(s->by_feature, r);
    memcpy(residuals, dense_row(s->targets, r), s->rows * sizeof *residuals);
    for (size_t t = 0; t < d->count; t++)
        if (d->terms[t].sparse)
            move_term(s, &d->terms[t], r, -1);
    weigh_residuals(s, weights, r);
    memset(s->slot_sums, 0, d->dense_slots * sizeof(double));
    for (size_t i = 0; i < s->rows; i++)
        s->slot_sums[0] += s->spare[i];
    for (const design_term *part = d->terms; part < d->terms + d->count; part++)
        if (!part->sparse)
            design_sum(part, s->rows, s->spare, s->slot_sums + part->first_slot);
    design_to_features(d, s->slot_sums, theta);
    for (size_t f = 0; f < d->features; f++)
        theta[f] *= s->deviations[f];
    solve_rows_transposed(s->factor, dense_of(theta, 1, d->features));
    solve_rows(s->factor, dense_of(theta, 1, d->features));
    for (size_t f = 0; f < d->features; f++)
        theta[f] *= s->deviations[f];
    design_to_slots(d, theta, by_slot);
    for (size_t i = 0; i < s->rows; i++)
        residuals[i] -= by_slot[0];
    for (size_t t = 0; t < d->count; t++)
        if (!d->terms[t].sparse)
            move_term(s, &d->terms[t], r, -1);
}

/* Returns the prior's freedom. */
static double solve_sparse(const solver *s, const double *weights, size_t b) {
    const design_term *part = &s->d->terms[s->d->priors[b].term];
    size_t levels = s->d->priors[b].count;
    double ratio = prior_ratio(s, b), freedom = 0;
    memset(s->slot_weights, 0, (levels + 1) * sizeof(double));
    design_sum_squares(part, s->rows, weights, s->slot_weights);
    for (size_t r = 0; r < s->outputs; r++) {
        double *values = dense_row(s->by_slot, r) + part->first_slot;
        move_term(s, part, r, 1);
        weigh_residuals(s, weights, r);
        memset(s->slot_sums, 0, (levels + 1) * sizeof(double));
        design_sum(part, s->rows, s->spare, s->slot_sums);
        for (size_t l = 0; l < levels; l++) {
            double shrink = ratio / (1 + ratio * s->slot_weights[l]);
            values[l] = shrink * s->slot_sums[l];
            freedom += shrink * s->slot_weights[l];
        }
        move_term(s, part, r, -1);
    }
    return freedom;
}

static void sweep(job *work, solver *s, const double *weights, int sweeps) {
    bool any_sparse = s->d->slots > s->d->dense_slots;
    for (int done = 0; done < (any_sparse ? sweeps : 1) && job_poll(work); done++) {
        for (size_t r = 0; r < s->outputs && job_poll(work); r++)
            solve_dense(s, weights, r);
        for (size_t b = 0; b < s->d->prior_count; b++)
            if (is_sparse(s, b))
                s->priors[b].freedom = solve_sparse(s, weights, b);
    }
}

/* Sets each prior's freedom and squares, and returns the freedom of one output. */
static double measure_priors(job *work, solver *s) {
    const design *d = s->d;
    dense_clear(s->lower);
    invert_transposed(work, s->factor, s->lower);
    double *diagonal = memset(s->slot_sums, 0, d->features * sizeof(double)), total = 0;
    for (size_t i = 0; i < d->features; i++)
        for (size_t j = 0; j <= i; j++)
            diagonal[j] += dense_row(s->lower, i)[j] * dense_row(s->lower, i)[j];
    for (size_t b = 0; b < d->prior_count; b++) {
        shared_prior prior = d->priors[b];
        prior_evidence *found = &s->priors[b];
        found->squares = 0;
        if (!is_sparse(s, b)) {
            found->freedom = 0;
            for (size_t f = 0; f < prior.count; f++)
                found->freedom += (double)s->outputs * fmax(0, 1 - diagonal[prior.first + f]);
        }
        for (size_t r = 0; r < s->outputs; r++) {
            const double *theta =
                dense_row(is_sparse(s, b) ? s->by_slot : s->by_feature, r) + prior.first;
            found->squares += kernels_f64()->dot(theta, theta, prior.count);
        }
        total += found->freedom;
    }
    return 1 + total / (double)s->outputs;
}

/* Under a robust loss, a wild row counts as one at the knee. */
static double noise_factor(const solver *s, size_t row) {
    double weight = s->weights[row];
    return loss_is_robust(s->loss) && weight > 0 ? weight / sqrt(s->on->weights[row])
                                                 : sqrt(weight);
}

static void measure_noise(solver *s, double freedom) {
    double squares = 0, count = 0;
    for (size_t i = 0; i < s->rows; i++)
        count += s->on->weights[i];
    s->noise_likeness = 0;
    for (size_t r = 0; r < s->outputs; r++) {
        for (size_t i = 0; i < s->rows; i++)
            s->spare[i] = noise_factor(s, i) * dense_row(s->residuals, r)[i];
        squares += kernels_f64()->dot(s->spare, s->spare, s->rows) / (double)s->outputs;
        s->noise_likeness +=
            intraclass_correlation(&s->on->split, s->rows, s->spare, 1) / (double)s->outputs;
    }
    if (s->loss->link != LINK_LOGIT)
        s->dispersion = fmax(squares / fmax(count - freedom, 0.02 * count), 1e-20);
}

/* A term's intraclass correlation, measured on its slope, or on random values for its levels. */
static double likeness_of(const solver *s, const design_term *part) {
    double mean = 0;
    for (size_t slot = 0; slot < part->shape->slots; slot++) {
        s->slot_sums[slot] =
            part->basis.at ? dense_row(part->basis, slot)[0] : sin(1e3 * (double)(slot * slot));
        mean += part->masses[slot] * s->slot_sums[slot];
    }
    for (size_t i = 0; i < s->rows; i++)
        s->spare[i] = -mean;
    design_add_term(part, s->rows, s->slot_sums, 1, s->spare);
    return intraclass_correlation(&s->on->split, s->rows, s->spare, 1);
}

/* What one solve writes to. */
static void add_arrays(job *work, solver *s) {
    const design *d = s->d;
    size_t most = max_size(d->slots, d->features);
    s->residuals = dense_scratch(work, s->outputs, s->rows);
    s->by_slot = dense_scratch(work, s->outputs, d->slots);
    s->by_feature = dense_scratch(work, s->outputs, d->features);
    s->spare = scratch_doubles(work, s->rows, 1);
    s->slot_sums = scratch_doubles(work, most, 1);
    s->slot_weights = scratch_doubles(work, most, 1);
    s->deviations = scratch_doubles(work, d->features, 1);
    s->factor = dense_scratch(work, d->features, d->features);
}

static solver solver_new(job *work, const design *d, const folded_targets *on) {
    size_t rows = d->rows, outputs = on->targets.cols;
    solver s = {.d = d,
                .on = on,
                .loss = additive_loss(on),
                .rows = rows,
                .outputs = outputs,
                .targets = dense_scratch(work, outputs, rows),
                .weights = scratch_copy(work, on->weights, rows),
                .expansion = scratch_doubles(work, rows, 1),
                .priors = scratch_new(work, d->prior_count, 1, sizeof(prior_evidence)),
                .likeness = scratch_doubles(work, d->count, 1),
                .noise_likeness = 0.5,
                .group_size = mean_group_size(&on->split, rows),
                .gram = dense_scratch(work, d->features, d->features),
                .lower = dense_scratch(work, d->features, d->features)};
    add_arrays(work, &s);
    if (!job_ok(work))
        return s;
    dense_assign(s.targets, transposed(on->targets));
    for (size_t t = 0; t < d->count && on->split.groups; t++)
        s.likeness[t] = likeness_of(&s, &d->terms[t]);
    double signal = on->loss->link == LINK_SOFTMAX ? 1 / (double)outputs : 1;
    s.dispersion = on->loss->link == LINK_LOGIT ? 1 : signal / 2;
    for (size_t b = 0; b < d->prior_count; b++)
        s.priors[b].variance = signal * FIRST_SHARES[d->priors[b].family] / (double)d->count;
    return s;
}

static void fix_variances(solver *s, const double *slope_priors) {
    for (size_t b = 0; b < s->d->prior_count; b++) {
        shared_prior prior = s->d->priors[b];
        bool bends = prior.family == FAMILY_COARSE || prior.family == FAMILY_FINE;
        s->priors[b].variance = bends ? 0 : s->dispersion * slope_priors[prior.term];
    }
}

/* The variances need only be right within a factor, which a few rounds reach. */
enum { ROUNDS = 9 };
/* Reweighting for a robust loss converges slowly, where Newton's method is quick. */
enum { ROBUST_ROUNDS = 16 };

static void learn(job *work, solver *s, bool fixed) {
    bool robust = loss_is_robust(s->loss);
    int rounds = robust ? ROBUST_ROUNDS : ROUNDS;
    for (int round = 0; round < rounds && job_ok(work); round++) {
        if (round == 0 || robust || (!s->loss->is_quadratic && round % 2 == 0)) {
            reweigh(s, round == 0);
            design_gram(work, s->d, s->weights, 0, s->rows, s->gram);
        }
        factor(work, s, NULL);
        sweep(work, s, s->weights, round + 1 < rounds ? 1 : SPARSE_SWEEPS);
        if (fixed || round + 1 == rounds || !job_ok(work))
            continue;
        measure_noise(s, measure_priors(work, s));
        evidence_update(s->d, s->priors);
    }
}

/* Replaces each constrained curve by the nearest monotone one. A gap keeps its own value. */
static void constrain(job *work, const solver *s, const double *weights, const int *directions) {
    for (size_t t = 0; t < s->d->count && job_ok(work); t++) {
        const design_term *part = &s->d->terms[t];
        if (!directions[t])
            continue;
        memset(s->slot_weights, 0, part->shape->slots * sizeof(double));
        design_sum(part, s->rows, weights, s->slot_weights);
        for (size_t r = 0; r < s->outputs; r++) {
            move_term(s, part, r, 1);
            isotonic_curve(work, dense_row(s->by_slot, r) + part->first_slot, 1, s->slot_weights,
                           part->shape->slots - 1, directions[t]);
            move_term(s, part, r, -1);
        }
    }
}

static void keep_terms(const solver *s, effect_sum *sum, additive_fit *fit) {
    for (size_t r = 0; r < s->outputs; r++)
        sum->constant[r] = dense_row(s->by_slot, r)[0];
    for (size_t t = 0; t < s->d->count; t++) {
        const design_term *part = &s->d->terms[t];
        fit->importances[t] = 0;
        for (size_t r = 0; r < s->outputs; r++) {
            const double *values = dense_row(s->by_slot, r) + part->first_slot;
            double mean =
                part->factors ? 0 : kernels_f64()->dot(values, part->masses, part->shape->slots);
            for (size_t slot = 0; slot < part->shape->slots; slot++) {
                sum->terms[t].values[slot * s->outputs + r] = values[slot];
                fit->importances[t] += part->masses[slot] * pow(values[slot] - mean, 2);
            }
        }
        fit->evidence[t] = fit->importances[t] * s->gram.at[0] /
                           (s->dispersion * inflation(s, t) * (double)s->outputs);
    }
}

/* The variance, over the dispersion, of a dense term's value in one slot less its mean over the
 * rows. `covariance` is the term's block of B⁻¹, and `means` are its features'. */
static double slot_variance(const solver *s, const design_term *part, size_t slot, dense covariance,
                            const double *means) {
    double *loadings = s->slot_weights, variance = 0;
    for (size_t f = 0; f < part->features; f++)
        loadings[f] = ((part->basis.at ? dense_row(part->basis, slot)[f] : f == slot) - means[f]) *
                      s->deviations[part->first_feature + f];
    for (size_t f = 0; f < part->features; f++)
        variance +=
            loadings[f] * kernels_f64()->dot(dense_row(covariance, f), loadings, part->features);
    return fmax(variance, 0);
}

/* The variances that were learnt are themselves unsure. So even a term that they switch off gets
 * the error that a free slope has, one standard deviation from the mean. */
static void keep_errors(job *work, solver *s, effect *errors) {
    const design *d = s->d;
    dense_clear(s->lower);
    invert_transposed(work, s->factor, s->lower);
    for (size_t b = 0; b < d->prior_count && job_ok(work); b++) {
        size_t t = d->priors[b].term;
        if (b > 0 && d->priors[b - 1].term == t)
            continue;
        const design_term *part = &d->terms[t];
        size_t slots = part->shape->slots, count = part->features, first = part->first_feature;
        scratch_mark mark = scratch_top(work);
        dense own = dense_block(s->lower, first, first, d->features - first, count);
        dense covariance = dense_scratch(work, count, count);
        double *means = scratch_doubles(work, count, 1), *weights = scratch_doubles(work, slots, 1);
        if (!job_ok(work))
            return;
        if (part->sparse)
            design_sum_squares(part, s->rows, s->weights, weights);
        else
            dense_multiply(work, covariance, 1, transposed(own), as_is(own), own.rows);
        for (size_t slot = 0; slot < part->basis.rows; slot++)
            kernels_f64()->add_scaled(means, part->masses[slot], dense_row(part->basis, slot),
                                      count);
        for (size_t slot = 0; slot < slots; slot++) {
            double variance = part->sparse
                                  ? prior_ratio(s, b) / (1 + prior_ratio(s, b) * weights[slot])
                                  : slot_variance(s, part, slot, covariance,
                                                  part->basis.at ? means : part->masses);
            errors[t].values[slot] =
                sqrt(s->dispersion * inflation(s, t) * (variance + 1 / s->gram.at[0]));
        }
        scratch_release(work, mark);
    }
}

static void keep_scores(const solver *s, size_t first, size_t end, dense scores) {
    for (size_t r = 0; r < s->outputs; r++)
        for (size_t i = first; i < end; i++)
            dense_row(scores, i)[r] = dense_row(s->targets, r)[i] - dense_row(s->residuals, r)[i];
}

typedef struct validation {
    const solver *whole;
    const additive_fit *fit;
} validation;

static void predict_fold(job *worker, void *context, size_t fold) {
    const validation *all = context;
    solver s = *all->whole;
    add_arrays(worker, &s);
    s.priors = scratch_new(worker, s.d->prior_count, 1, sizeof *s.priors);
    double *weights = scratch_copy(worker, s.weights, s.rows);
    if (!job_ok(worker))
        return;
    memcpy(s.priors, all->whole->priors, s.d->prior_count * sizeof *s.priors);
    size_t first = left_out_from(&s.on->split, fold), end = s.on->split.start[fold + 1];
    memset(weights + first, 0, (end - first) * sizeof *weights);
    design_gram(worker, s.d, s.weights, first, end, s.factor);
    factor(worker, &s, &s.factor);
    sweep(worker, &s, weights, SPARSE_SWEEPS);
    constrain(worker, &s, weights, all->fit->directions);
    keep_scores(&s, s.on->split.start[fold], end, all->fit->held_out);
}

/* As predict_fold, but with variances that are learnt without the fold too. */
static void relearn_fold(job *worker, void *context, size_t fold) {
    const validation *all = context;
    folded_targets on = *all->whole->on;
    size_t first = left_out_from(&on.split, fold), end = on.split.start[fold + 1];
    double *weights = scratch_copy(worker, on.weights, on.targets.rows);
    if (!weights)
        return;
    memset(weights + first, 0, (end - first) * sizeof *weights);
    on.weights = weights;
    solver s = solver_new(worker, all->whole->d, &on);
    learn(worker, &s, false);
    constrain(worker, &s, s.weights, all->fit->directions);
    if (job_ok(worker))
        keep_scores(&s, on.split.start[fold], end, all->fit->held_out);
}

void additive_solve(job *work, const design *d, const folded_targets *on,
                    const double *slope_priors, effect_sum *sum, additive_fit *fit) {
    scratch_mark mark = scratch_top(work);
    solver s = solver_new(work, d, on);
    if (slope_priors && job_ok(work))
        fix_variances(&s, slope_priors);
    learn(work, &s, slope_priors != NULL);
    constrain(work, &s, s.weights, fit->directions);
    if (job_ok(work)) {
        keep_terms(&s, sum, fit);
        keep_errors(work, &s, fit->errors);
        keep_scores(&s, 0, s.rows, fit->held_out);
        fit->tuned = evidence_freedom(d, s.priors, s.outputs);
    }
    bool relearns = fit->tuned > MOST_TUNED_SHARE * (double)s.rows;
    fit->tuned = relearns ? 0 : fit->tuned;
    parallel_for(work, on->split.count,
                 (double)on->split.count * ((double)s.rows * (double)(d->count * s.outputs) * 100 +
                                            pow((double)d->features, 3)),
                 relearns ? relearn_fold : predict_fold, &(validation){&s, fit});
    scratch_release(work, mark);
}
