/* With J the weighted derivatives by the constants and r the weighted residuals, a step of
 * Levenberg-Marquardt solves
 *
 *     (JᵀJ + μ·diag(JᵀJ))·δ = Jᵀr,
 *
 * and the constants' covariance is s²·(JᵀJ)⁻¹. For squared errors s² = rᵀr / (rows − constants), so
 * weights say only how precise the rows are beside one another. Each constant is measured in its
 * own size, which keeps JᵀJ within float64 whatever the units. */
#include "symbolic/problem/tree_fit.h"

#include <string.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "symbolic/model/tree_slopes.h"
#include "symbolic/problem/normal_equations.h"

static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-14, MOST_DAMPING = 1e6;
/* A step that gains a smaller share of the loss ends the fit. */
static const double LEAST_GAIN = 1e-13;

typedef struct fitter {
    job *work;
    sym_loss loss;
    double delta;
    const sym_problem *problem;
    const double *weights;
    bool curved; /* rows are also weighted by the loss's curvature */
    size_t count, nodes[TREE_MAX_NODES];
    double *values, *slopes, *jacobian, *factor;
} fitter;

typedef struct normal_equations {
    double loss;
    double *gram; /* the lower triangle of [J r]ᵀ[J r], in rows of count + 1 */
} normal_equations;

static double size_of(double constant) {
    return constant == 0 ? 1 : fabs(constant);
}

static bool open_fitter(job *work, const sym_settings *set, const sym_problem *problem,
                        const double *weights, const tree_formula *formula, fitter *f) {
    *f = (fitter){work,
                  (sym_loss)set->values[SYM_LOSS],
                  set->values[SYM_HUBER_DELTA] / problem->unit,
                  problem,
                  weights,
                  .curved = true};
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n])
            f->nodes[f->count++] = n;
    f->values = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    f->slopes = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    f->jacobian = scratch_uninitialised(work, f->count + 1, TREE_TILE, sizeof(double));
    f->factor = scratch_doubles(work, f->count + 1, f->count + 1);
    return job_ok(work);
}

static normal_equations new_equations(const fitter *f) {
    return (normal_equations){0, scratch_doubles(f->work, f->count + 1, f->count + 1)};
}

static void add_tile(const fitter *f, const tree_formula *formula, size_t first, size_t rows,
                     normal_equations *system) {
    const sym_problem *problem = f->problem;
    double values[TREE_TILE], seeds[TREE_TILE], *residuals = f->jacobian + f->count * TREE_TILE;
    tree_evaluate(formula, problem->columns + first, problem->rows, rows, f->values, values);
    for (size_t i = 0; i < rows; i++) {
        local_loss row =
            local_loss_at(f->loss, f->delta, problem->targets[first + i] / problem->unit,
                          values[i] / problem->unit);
        double weight = f->weights[first + i],
               root = sqrt(weight * (f->curved ? row.curvature : 1));
        system->loss += weight * row.loss;
        residuals[i] = root * row.residual;
        seeds[i] = root / problem->unit;
    }
    tree_slopes(formula, f->values, seeds, rows, f->slopes);
    const double *columns[TREE_MAX_NODES + 1];
    for (size_t a = 0; a < f->count; a++) {
        double *own = f->jacobian + a * TREE_TILE,
               size = size_of(formula->nodes[f->nodes[a]].value);
        for (size_t i = 0; i < rows; i++)
            own[i] = f->slopes[f->nodes[a] * TREE_TILE + i] * size;
        columns[a] = own;
    }
    columns[f->count] = residuals;
    gram_add(system->gram, f->count, columns, rows);
}

/* Gives up once the loss reaches `bar`. */
static bool build(const fitter *f, const tree_formula *formula, double bar,
                  normal_equations *system) {
    size_t rows = f->problem->train_rows, cells = (f->count + 1) * (f->count + 1);
    system->loss = 0;
    memset(system->gram, 0, cells * sizeof *system->gram);
    for (size_t first = 0; first < rows && system->loss < bar && job_continues(f->work, first);
         first += TREE_TILE)
        add_tile(f, formula, first, min_size(TREE_TILE, rows - first), system);
    return job_ok(f->work) && system->loss < bar && all_finite(system->gram, cells);
}

static double descend(const fitter *f, tree_formula *formula, int steps) {
    normal_equations system = new_equations(f), trial = new_equations(f);
    if (!job_ok(f->work) || !build(f, formula, INFINITY, &system))
        return INFINITY;
    for (double damping = FIRST_DAMPING; steps > 0 && damping < MOST_DAMPING; steps--) {
        double step[TREE_MAX_NODES], before[TREE_MAX_NODES];
        memcpy(step, system.gram + f->count * (f->count + 1), f->count * sizeof *step);
        gram_factor(system.gram, f->count, damping, f->factor);
        gram_solve(f->factor, f->count, step);
        for (size_t a = 0; a < f->count; a++) {
            double *value = &formula->nodes[f->nodes[a]].value;
            before[a] = *value;
            *value += step[a] * size_of(*value);
            *value = isfinite(*value) ? *value : before[a];
        }
        if (build(f, formula, system.loss, &trial)) {
            normal_equations old = system;
            system = trial, trial = old;
            if (old.loss - system.loss < LEAST_GAIN * system.loss && damping < FIRST_DAMPING)
                break;
            damping = fmax(damping / 10, LEAST_DAMPING);
            continue;
        }
        for (size_t a = 0; a < f->count; a++)
            formula->nodes[f->nodes[a]].value = before[a];
        damping = fmax(damping, 1e-8) * 10;
    }
    return system.loss;
}

double tree_fit(job *work, const sym_settings *set, const sym_problem *problem,
                const double *weights, tree_formula *formula, int steps) {
    scratch_mark mark = scratch_top(work);
    fitter f;
    double loss = open_fitter(work, set, problem, weights, formula, &f)
                      ? descend(&f, formula, steps)
                      : INFINITY;
    scratch_release(work, mark);
    return loss;
}

/* The variance of errors under which least squares would be as precise. For the absolute loss that
 * is 1/(2·density at 0)², with the density taken from the middle half of the errors. For Huber's it
 * is E[ψ²]/E[ψ′]², where ψ limits an error to ±δ. */
static double robust_variance(const fitter *f, const tree_formula *formula) {
    const sym_problem *problem = f->problem;
    const double *values = tree_values(f->work, problem, formula);
    weighted_value *sizes = scratch_new(f->work, problem->train_rows, 1, sizeof *sizes);
    if (!sizes)
        return NAN;
    double squares = 0, inside = 0;
    for (size_t i = 0; i < problem->train_rows; i++) {
        double size = fabs(values[i] / problem->unit - problem->targets[i] / problem->unit);
        sizes[i] = (weighted_value){size, f->weights[i]};
        squares += f->weights[i] * pow(fmin(size, f->delta), 2);
        inside += f->weights[i] * (size <= f->delta);
    }
    order_values(sizes, problem->train_rows);
    return f->loss == SYM_LOSS_HUBER && inside > 0.5
               ? squares / (inside * inside)
               : pow(2 * order_quantile(sizes, problem->train_rows, 0.5), 2);
}

static void find_errors(fitter *f, tree_formula *formula) {
    normal_equations system = new_equations(f);
    size_t rows = f->problem->train_rows;
    f->curved = f->loss == SYM_LOSS_LOGLOSS;
    if (!job_ok(f->work) || rows <= f->count || !build(f, formula, INFINITY, &system))
        return;
    double variance = f->curved ? 1 / (double)rows
                      : f->loss == SYM_LOSS_MSE
                          ? system.loss / (double)(rows - f->count)
                          : robust_variance(f, formula) / (double)(rows - f->count);
    double errors[TREE_MAX_NODES];
    gram_standard_errors(system.gram, f->count, variance, f->factor, errors);
    for (size_t a = 0; a < f->count; a++)
        formula->errors[f->nodes[a]] = errors[a] * size_of(formula->nodes[f->nodes[a]].value);
}

void tree_standard_errors(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_formula *formula) {
    scratch_mark mark = scratch_top(work);
    for (size_t n = 0; n < formula->count; n++)
        formula->errors[n] = INFINITY;
    fitter f;
    if (open_fitter(work, set, problem, noise_weights(work, set, problem, formula), formula, &f))
        find_errors(&f, formula);
    scratch_release(work, mark);
}
