/* Places the knots, and fits the terms. */
#include "learners/effects/effects.h"

#include <float.h>

#include "learners/effects/trends.h"
#include "validation/mean_test.h"

/* Factoring costs the cube of the terms, so beyond this many the weak ones are left out. */
enum { MAX_TERMS = 1024, MAX_KNOTS = 48, MIN_CURVE_KNOTS = 4 };

/* A term whose variance is this far below what noise gives is nothing but its prior. */
static const double NEGLIGIBLE_EVIDENCE = 0.01;
/* The variance of the slopes together over that of the noise, where rows are too few to tell. */
static const double FEW_ROWS_SIGNAL = 100;

static size_t knots_per_curve(const training_set *w) {
    size_t curves = 1;
    for (size_t v = 0; v < w->count; v++)
        curves += !w->variables[v].levels && !w->variables[v].weak &&
                  w->variables[v].distinct_count > MIN_CURVE_KNOTS;
    double wanted = fmin((double)w->effort->knots / (double)curves, 2 * sqrt((double)w->rows.rows));
    return (size_t)fmax(MIN_CURVE_KNOTS, fmin(wanted, MAX_KNOTS));
}

static void place_knots(job *work, const training_variable *of, size_t wanted, effect *part) {
    double *knots = part->knots = memory_doubles(work, wanted + 2, 1);
    if (!knots)
        return;
    size_t count = variable_quantiles(of, wanted, knots + 1);
    /* A column that has one value and gaps needs its gap slot alone. */
    double margin = count > 1 ? variable_margin(of) : fmax(1, fabs(knots[1]) / 1024);
    knots[0] = fmin(knots[1] - margin, nextafter(knots[1], -INFINITY));
    knots[count + 1] = fmax(knots[count] + margin, nextafter(knots[count], INFINITY));
    part->slots = count + 3;
}

static effect_sum lay_out(job *work, const training_set *w) {
    size_t outputs = w->on.targets.cols, wanted = knots_per_curve(w);
    effect_sum sum = {w->count, outputs, memory_new(work, w->count, 1, sizeof(effect)),
                      memory_doubles(work, outputs, 1)};
    for (size_t t = 0; t < sum.count && job_ok(work); t++) {
        const training_variable *of = &w->variables[t];
        effect *part = &sum.terms[t];
        *part = (effect){.of = variable_copy(work, &of->of), .slots = of->levels + 1};
        if (!variable_has_levels(&of->of))
            place_knots(work, of, of->weak ? 2 : wanted, part);
        part->values = memory_doubles(work, part->slots, outputs);
    }
    return sum;
}

/* Each term's prior variance, where rows are too few to learn it. A classifier weighs numeric
 * columns by their ranges, as Euclidean distance on the raw table would. A regressor weighs all
 * columns alike. */
static double *few_rows_priors(job *work, const training_set *w) {
    double *priors = scratch_doubles(work, w->count, 1), widest = DBL_MIN, total = 0;
    for (size_t t = 0; t < w->count && priors; t++) {
        const training_variable *of = &w->variables[t];
        bool plain = loss_is_for_labels(w->on.loss) && of->of.kind == VARIABLE_NUMBER &&
                     kind_of(&w->rows.schema->column[of->of.column]) == &NUMBER_COLUMN;
        widest = fmax(widest, priors[t] = plain ? of->high - of->low : 0);
    }
    for (size_t t = 0; t < w->count && priors; t++)
        total += priors[t] = priors[t] > 0 ? pow(priors[t] / widest, 2) : 1;
    for (size_t t = 0; t < w->count && priors; t++)
        priors[t] *= (w->on.loss->link == LINK_LOGIT ? 0.1 : 1) * FEW_ROWS_SIGNAL / total;
    return priors;
}

static void drop_negligible(effect_sum *sum, const design *d, const double *evidence) {
    size_t kept = 0;
    for (size_t t = 0; t < sum->count; t++) {
        effect *part = &sum->terms[t];
        if (evidence[t] >= NEGLIGIBLE_EVIDENCE) {
            sum->terms[kept++] = *part;
            continue;
        }
        for (size_t slot = 0; slot < part->slots && !d->terms[t].factors; slot++)
            kernels_f64()->add_scaled(sum->constant, d->terms[t].masses[slot],
                                      part->values + slot * sum->outputs, sum->outputs);
        term_free(part);
    }
    sum->count = kept;
}

static double effects_base(const training_set *w, size_t output) {
    return w->on.loss->link == LINK_SOFTMAX ? base_mean(&w->on, output) : w->on.base[output];
}

static void measure_from_base(const training_set *w, additive_model *fitted) {
    for (size_t r = 0; r < fitted->held_out.cols; r++) {
        double base = effects_base(w, r);
        fitted->terms.constant[r] -= base;
        for (size_t i = 0; i < fitted->held_out.rows; i++)
            dense_row(fitted->held_out, i)[r] -= base;
    }
}

/* Terms of the same shape with one output, in scratch memory. Their pairs must not be read. */
static effect_sum blank_errors(job *work, const effect_sum *sum) {
    effect_sum errors = {sum->count, 1, scratch_new(work, sum->count, 1, sizeof(effect)), NULL};
    for (size_t t = 0; t < sum->count && job_ok(work); t++) {
        const effect *part = &sum->terms[t];
        errors.terms[t] =
            (effect){.of = part->of,
                     .slots = part->slots,
                     .knots = part->knots ? scratch_copy(work, part->knots, part->slots - 1) : NULL,
                     .values = scratch_doubles(work, part->slots, 1)};
    }
    return errors;
}

static additive_model fit_terms(job *work, const training_set *w, double *evidence) {
    size_t rows = w->rows.rows;
    additive_model fitted = {lay_out(work, w), scores_scratch(work, rows, w->on.targets.cols),
                             .evidence = evidence};
    effect_sum *sum = &fitted.terms;
    fitted.errors = blank_errors(work, sum);
    scratch_mark mark = scratch_top(work);

    int *directions = scratch_new(work, w->count, 1, sizeof *directions);
    additive_fit fit = {
        fitted.held_out, scratch_doubles(work, w->count, 1), evidence, 0, fitted.errors.terms,
        directions};
    if (!job_ok(work))
        return fitted;
    for (size_t t = 0; t < w->count; t++)
        directions[t] = w->variables[t].direction;
    design d = design_new(work, sum, w->variables, rows, w->on.weights);
    const double *priors = w->on.split.count ? NULL : few_rows_priors(work, w);
    if (job_ok(work))
        additive_solve(work, &d, &w->on, priors, sum, &fit);
    find_trends(work, w, &d, &fit, sum);
    if (job_ok(work)) {
        drop_negligible(sum, &d, evidence);
        measure_from_base(w, &fitted);
    }
    /* The variances are learnt from every row, and so flatter the effects twice: on the validated
     * rows, and by their absence on new ones. */
    fitted.optimism = 2 * fit.tuned * (double)validated_rows(&w->on.split) / (double)rows;
    scratch_release(work, mark);
    return fitted;
}

additive_model fit_effects(job *work, const training_set *w) {
    double *evidence = scratch_doubles(work, w->count, 1);
    if (w->count <= MAX_TERMS)
        return fit_terms(work, w, evidence);
    training_set strong = training_set_view(work, w, WITH_CONSTRAINED | WITH_PAIRS);
    additive_model fitted = fit_terms(work, &strong, evidence);
    for (size_t v = w->count, kept = strong.count; v-- > 0 && job_ok(work);)
        evidence[v] = w->variables[v].weak ? 0 : evidence[--kept];
    return fitted;
}

dense effects_residuals(job *work, const training_set *w, const additive_model *effects,
                        dense *curvatures) {
    size_t rows = w->rows.rows, outputs = w->on.targets.cols;
    dense residuals = scores_scratch(work, rows, outputs),
          scores = scores_scratch(work, rows, outputs),
          seconds = scores_scratch(work, rows, outputs);
    for (size_t at = 0; at < rows * outputs && job_ok(work); at++)
        scores.at[at] = effects->held_out.at[at] + effects_base(w, at % outputs);
    if (job_ok(work))
        loss_gradients(additive_loss(&w->on), rows, outputs, scores.at, w->on.targets.at,
                       w->on.weights, residuals.at, seconds.at);
    if (curvatures)
        *curvatures = seconds;
    return residuals;
}

static double row_loss(const training_set *w, const additive_model *effects, size_t row) {
    double loss = 0;
    for (size_t r = 0; r < w->on.targets.cols; r++) {
        double score = dense_row(effects->held_out, row)[r] + effects_base(w, r);
        loss += loss_deviance(additive_loss(&w->on), 1, &score, dense_row(w->on.targets, row) + r);
    }
    return w->on.weights[row] * loss;
}

double effects_held_out_loss(const training_set *w, const additive_model *effects) {
    double loss = 0;
    for (size_t i = 0; i < w->rows.rows; i++)
        loss += row_loss(w, effects, i);
    return loss;
}

double effects_gain(const training_set *w, const additive_model *before,
                    const additive_model *after) {
    mean_test test = {0};
    for (size_t i = 0; i < w->rows.rows; i++)
        mean_test_add(&test, row_loss(w, before, i) - row_loss(w, after, i));
    return mean_test_z(test, &w->on.split);
}

/* As a learner, the effects are their own offsets, to which it adds nothing. */
static base_model fit(job *work, const learner_input *input) {
    return base_model_new(work, NULL, input->set);
}

const learner EFFECTS_LEARNER = {"effects", .on_effects = true, .sees = WITH_CONSTRAINED,
                                 .max_outputs = SIZE_MAX, .fit = fit};
