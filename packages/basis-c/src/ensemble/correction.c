/* The model has already learnt what the sample says, so those rows must not move it again. They
 * should only hold it in place, as a prior does. With D the deviance of all rows, and a the sums of
 * the sample's residuals under the model, the coefficients δ minimise
 *
 *     D(δ) + aᵀδ + ½·Σ λ·δ².
 *
 * If the model is the sample's own penalised fit of the same terms, a is the gradient of its
 * penalty, and this is exactly the fit to all rows.
 *
 * Each term has its own λ for each output, and all the lines share one. If a coefficient has the
 * curvature S in the sample and R in the other rows, and the noise has the dispersion φ, then its
 * prior variance is φ/(λ + S). So the sum of those other rows' residuals has the variance
 *
 *     φ·R·(1 + R/(λ + S)),
 *
 * and λ is the value under which the sums are likeliest.
 *
 * That trusts the sample's own shrinkage, which is too strong if it favours a rare class. So a and
 * λ are then halved together, for as long as that lowers the loss of the held-out rows.
 */
#include "ensemble/correction.h"

#include <string.h>

#include "linalg/lbfgs.h"

/* The first round's dispersion still holds all that the terms will explain, and under a link its
 * curvatures are those of the wrong scores. */
enum { ROUNDS = 3, MAX_PASSES_PER_ROUND = 16, MAX_HALVINGS = 4 };
/* λ is sought among these powers of 2, times the curvature of an average row. */
enum { LEAST_POWER = -10, MAX_POWER = 24 };

/* Chance raises the log likelihood by more than this for fewer than one term in a hundred. */
static const double LEAST_EVIDENCE = 3;
/* A round ends when a step promises less log likelihood than this for each row. */
static const double TOLERANCE = 1e-5;
/* Where coefficients are as many as rows, the residuals are still taken to keep this much noise. */
static const double LEAST_FREE_SHARE = 0.25;

typedef struct solver {
    const correction_rows *rows;
    correction *made;
    size_t size, outputs;
    bool with_held;
    double *all, *fitted; /* the sums at the current values */
    double *diagonal;     /* of the Hessian, as a round starts */
} solver;

static solver solver_new(job *work, const correction_rows *rows, correction *made, bool with_held) {
    const kept_rows *shape = &rows->fitted;
    size_t size = shape->slots * shape->outputs;
    return (solver){rows,
                    made,
                    size,
                    shape->outputs,
                    with_held,
                    scratch_doubles(work, pass_sum_count(shape), 1),
                    scratch_doubles(work, pass_sum_count(shape), 1),
                    scratch_doubles(work, size, 1)};
}

static pass_sums sums_in(const solver *s, double *sums) {
    return pass_sums_in(&s->rows->fitted, sums);
}

static void sum_all(job *work, const solver *s, const double *values) {
    const correction_rows *rows = s->rows;
    size_t count = pass_sum_count(&rows->fitted);
    memset(s->all, 0, count * sizeof *s->all);
    if (rows->remote)
        rows->remote->sum(work, rows->remote, values, s->size, s->all, count);
    else
        sum_kept_rows(work, &rows->all, values, 1, s->all);
    if (!s->with_held)
        sum_kept_rows(work, &rows->held, values, -1, s->all);
}

/* A sample may favour a class or a rare cell, and makes up for that by its weights. They are put on
 * the scale on which one effective row weighs as much as one among all the rows. */
static void sum_sample(job *work, const solver *s) {
    size_t count = pass_sum_count(&s->rows->fitted);
    memset(s->fitted, 0, count * sizeof *s->fitted);
    sum_kept_rows(work, &s->rows->fitted, s->made->values, 1, s->fitted);
    pass_sums all = sums_in(s, s->all), own = sums_in(s, s->fitted);
    double factor = *all.squared_weight / *all.weight / (*own.squared_weight / *own.weight);
    for (size_t at = 0; at < count; at++)
        s->fitted[at] *= factor;
    for (size_t r = 0; r < s->outputs; r++)
        own.squares[r] *= factor;
    *own.squared_weight *= factor;
}

/* From the sums at these values. */
static double cost_of(const solver *s, const double *values, double *gradient) {
    pass_sums all = sums_in(s, s->all);
    double cost = *all.deviance;
    for (size_t at = 0; at < s->size; at++) {
        double penalty = s->made->penalties[at], anchor = s->made->anchors[at];
        gradient[at] = isinf(penalty) ? 0 : anchor + penalty * values[at] - all.residuals[at];
        cost += isinf(penalty) ? 0 : (anchor + penalty * values[at] / 2) * values[at];
    }
    return cost;
}

/* Kish's effective number of rows. */
static double effective_rows(pass_sums of) {
    return *of.weight * *of.weight / *of.squared_weight;
}

static void divide_by_diagonal(const void *context, double *vector) {
    const solver *s = context;
    for (size_t at = 0; at < s->size; at++)
        vector[at] = s->diagonal[at] > 0 ? vector[at] / s->diagonal[at] : 0;
}

/* By L-BFGS. The sums are those of the current values, before and after. */
static void minimise(job *work, solver *s) {
    scratch_mark mark = scratch_top(work);
    size_t size = s->size;
    double *values = s->made->values, *gradient = scratch_doubles(work, size, 1),
           *direction = scratch_doubles(work, size, 1), *next = scratch_doubles(work, size, 1),
           *next_gradient = scratch_doubles(work, size, 1);
    lbfgs memory = lbfgs_new(work, size);
    memory.precondition = divide_by_diagonal;
    memory.context = s;
    if (!job_ok(work))
        return;
    pass_sums all = sums_in(s, s->all);
    double squares = 0, curvature = 0;
    for (size_t at = 0; at < size; at++)
        s->diagonal[at] = all.curvatures[at] + s->made->penalties[at];
    for (size_t r = 0; r < s->outputs; r++) {
        squares += all.squares[r];
        curvature += all.curvatures[r];
    }
    double least_gain = TOLERANCE * effective_rows(all) * squares / curvature;
    double cost = cost_of(s, values, gradient), step = 1;
    lbfgs_direction(&memory, gradient, direction);
    for (int pass = 0; pass < MAX_PASSES_PER_ROUND && job_poll(work); pass++) {
        double slope = kernels_f64()->dot(gradient, direction, size);
        if (!(-step * slope > least_gain))
            break;
        for (size_t at = 0; at < size; at++)
            next[at] = values[at] + step * direction[at];
        sum_all(work, s, next);
        double next_cost = cost_of(s, next, next_gradient);
        if (!(next_cost < cost)) {
            /* To the lowest point of the parabola that has both costs and the slope. */
            step *= fmax(0.05, -slope * step / (2 * (next_cost - cost - slope * step)));
            continue;
        }
        lbfgs_record(&memory, values, next, gradient, next_gradient);
        memcpy(values, next, size * sizeof *values);
        memcpy(gradient, next_gradient, size * sizeof *gradient);
        cost = next_cost;
        step = 1;
        lbfgs_direction(&memory, gradient, direction);
    }
    if (step < 1 && job_ok(work))
        sum_all(work, s, values);
    scratch_release(work, mark);
}

/* Of one output, in the rows outside the sample. The fit has taken some of their noise with it. */
static double dispersion_of(const solver *s, size_t r) {
    pass_sums all = sums_in(s, s->all), fitted = sums_in(s, s->fitted);
    double freedom = 0, rows = effective_rows(all) - effective_rows(fitted);
    for (size_t at = r; at < s->size; at += s->outputs)
        if (s->made->values[at] != 0)
            freedom += (all.curvatures[at] - fitted.curvatures[at]) /
                       (all.curvatures[at] + s->made->penalties[at]);
    return (all.squares[r] - fitted.squares[r]) / (all.curvatures[r] - fitted.curvatures[r]) /
           fmax(1 - freedom / rows, LEAST_FREE_SHARE);
}

/* What the rows outside the sample say about one coefficient. */
typedef struct slot_evidence {
    double sample, rest; /* the curvatures S and R */
    double residual;     /* their sum, as if the coefficient were 0 */
} slot_evidence;

static double log_likelihood_gain(const slot_evidence *slots, size_t count, double dispersion,
                                  double penalty) {
    double gain = 0;
    for (const slot_evidence *of = slots; of < slots + count; of++) {
        double ratio = of->rest / (penalty + of->sample);
        gain += of->residual * of->residual / (dispersion * of->rest) * ratio / (1 + ratio) -
                log1p(ratio);
    }
    return gain / 2;
}

/* The last slot of levels is for those that are unknown, which may be one row's. A slot of a curve
 * that the sample lacks may be too. */
static bool is_free(const pass_term *term, size_t slot, double sample_curvature) {
    return term->form == TERM_LINE ||
           (term->form == TERM_CURVE ? sample_curvature > 0 : slot + 1 < term->slots);
}

static void choose_penalty(job *work, const solver *s, const pass_term *term, size_t r,
                           double dispersion) {
    pass_sums all = sums_in(s, s->all), fitted = sums_in(s, s->fitted);
    correction *made = s->made;
    scratch_mark mark = scratch_top(work);
    slot_evidence *slots = scratch_new(work, term->slots, 1, sizeof *slots);
    if (!slots)
        return;
    size_t count = 0;
    double residual = 0, curvature = 0;
    for (size_t slot = 0; slot < term->slots; slot++) {
        size_t at = (term->first + slot) * s->outputs + r;
        slot_evidence of = {fitted.curvatures[at], all.curvatures[at] - fitted.curvatures[at],
                            all.residuals[at] - made->anchors[at] +
                                all.curvatures[at] * made->values[at]};
        /* What is left after subtracting the sample may be only rounding. */
        if (!is_free(term, slot, of.sample) || !(of.rest > 1e-6 * of.sample))
            continue;
        slots[count++] = of;
        residual += of.residual;
        curvature += of.rest;
    }
    /* What all the slots have in common is the intercept's. */
    for (size_t k = 0; k < count && (term->form == TERM_LEVELS || term->form == TERM_CURVE); k++)
        slots[k].residual -= slots[k].rest * residual / curvature;
    double best = LEAST_EVIDENCE, chosen = INFINITY, unit = all.curvatures[r] / effective_rows(all);
    for (int power = LEAST_POWER; power <= MAX_POWER; power++) {
        double gain = log_likelihood_gain(slots, count, dispersion, ldexp(unit, power));
        chosen = gain > best ? ldexp(unit, power) : chosen;
        best = fmax(best, gain);
    }
    made->helps |= isfinite(chosen);
    for (size_t slot = 0; slot < term->slots; slot++) {
        size_t at = (term->first + slot) * s->outputs + r;
        made->penalties[at] = is_free(term, slot, fitted.curvatures[at]) ? chosen : INFINITY;
        made->deviations[at] = sqrt(dispersion / (all.curvatures[at] + made->penalties[at]));
    }
    scratch_release(work, mark);
}

static void choose_penalties(job *work, const solver *s) {
    const kept_rows *shape = &s->rows->fitted;
    correction *made = s->made;
    made->helps = false;
    for (size_t r = 0; r < s->outputs; r++) {
        double dispersion = dispersion_of(s, r);
        for (size_t t = 0; t < shape->count && job_poll(work); t++) {
            pass_term term = shape->terms[t];
            for (; term.form == TERM_LINE && t + 1 < shape->count &&
                   shape->terms[t + 1].form == TERM_LINE;
                 t++)
                term.slots++;
            choose_penalty(work, s, &term, r, dispersion);
        }
    }
    bool changed = false;
    for (size_t at = 0; at < s->size; at++)
        if (isinf(made->penalties[at]) && made->values[at] != 0) {
            made->values[at] = 0;
            changed = true;
        }
    if (changed && job_ok(work))
        sum_all(work, s, made->values);
}

static double judged_loss(job *work, const solver *s, const double *values) {
    const kept_rows *judging = &s->rows->judging;
    scratch_mark mark = scratch_top(work);
    double *sums = scratch_doubles(work, pass_sum_count(judging), 1);
    sum_kept_rows(work, judging, values, 1, sums);
    double loss = job_ok(work) ? *sums_in(s, sums).deviance : 0;
    scratch_release(work, mark);
    return loss;
}

static void scale_priors(const solver *s, double factor) {
    for (size_t at = 0; at < s->size; at++) {
        s->made->penalties[at] *= factor;
        /* The intercepts have no prior to weaken. */
        s->made->anchors[at] *= at < s->outputs ? 1 : factor;
    }
}

/* Returns whether the correction then beats none. The sums are stale afterwards. */
static bool weaken_priors(job *work, solver *s) {
    double *values = s->made->values, *earlier = scratch_doubles(work, s->size, 1);
    double uncorrected = judged_loss(work, s, earlier), best = judged_loss(work, s, values);
    for (int halving = 0; halving < MAX_HALVINGS && job_ok(work); halving++) {
        memcpy(earlier, values, s->size * sizeof *values);
        scale_priors(s, 0.5);
        minimise(work, s);
        double loss = judged_loss(work, s, values);
        if (!(loss < best)) {
            memcpy(values, earlier, s->size * sizeof *values);
            scale_priors(s, 2);
            break;
        }
        best = loss;
    }
    return best < uncorrected;
}

correction correction_fit(job *work, const correction_rows *rows) {
    size_t size = rows->fitted.slots * rows->fitted.outputs;
    double *room = scratch_doubles(work, 4, size);
    if (!room)
        return (correction){0};
    correction made = {room, room + size, room + 2 * size, room + 3 * size, true};
    scratch_mark mark = scratch_top(work);
    solver s = solver_new(work, rows, &made, false);
    if (job_ok(work))
        sum_all(work, &s, made.values);
    for (int round = 0; round < ROUNDS && made.helps && job_ok(work); round++) {
        sum_sample(work, &s);
        if (round == 0)
            memcpy(made.anchors, sums_in(&s, s.fitted).residuals, size * sizeof *made.anchors);
        choose_penalties(work, &s);
        if (made.helps)
            minimise(work, &s);
    }
    made.helps = made.helps && job_ok(work) && weaken_priors(work, &s);
    scratch_release(work, mark);
    return made;
}

void correction_finish(job *work, const correction_rows *rows, correction *made) {
    scratch_mark mark = scratch_top(work);
    solver s = solver_new(work, rows, made, true);
    if (job_ok(work))
        sum_all(work, &s, made->values);
    minimise(work, &s);
    scratch_release(work, mark);
}
