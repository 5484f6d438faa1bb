/* With J the weighted derivatives by the constants and r the weighted residuals, a step of
 * Levenberg-Marquardt solves
 *
 *     (JᵀJ + μ·D)·δ = Jᵀr.
 *
 * D is the diagonal of JᵀJ, with 0 for the constants that enter linearly. Those are solved for
 * again after each step, which is Golub and Pereyra's variable projection in Kaufman's form: it
 * follows a curved valley, such as that of a·exp(b/(x + c)), where plain steps would crawl.
 *
 * The constants' covariance is s²·(JᵀJ)⁻¹. For squared errors s² = rᵀr / (rows − constants), so
 * weights say only how precise the rows are beside one another. Each constant is measured in its
 * own size, which keeps JᵀJ within float64 whatever the units. */
#include "symbolic/problem/tree_fit.h"

#include <string.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "symbolic/model/intervals.h"
#include "symbolic/model/tree_slopes.h"
#include "symbolic/problem/normal_equations.h"

static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-14, MOST_DAMPING = 1e6;
/* A step that gains a smaller share of the loss ends the fit. */
static const double LEAST_GAIN = 1e-13;
/* If a failed step expected under this share of an undamped one's gain, that is tried once. */
static const double HIDDEN_GAIN = 0.01;
/* A linear solve that leaves a smaller share of the loss has cancelled digits, so another follows.
 */
static const double CANCELLING = 1e-8;
enum { LINEAR_SOLVES = 4 };

/* A fit has converged if a Gauss-Newton step would move it by less than this many standard errors
 * (Bates and Watts's relative offset), or if its errors are below this share of the unit. */
static const double SETTLED_OFFSET = 0.1, ROUNDING = 1e-11;
/* At a kink that step means nothing, so this many more are tried, and must gain as little. */
enum { KINK_STEPS = 50 };

typedef struct fitter {
    job *work;
    sym_loss loss;
    double delta;
    const sym_problem *problem;
    const double *weights;
    bool curved; /* rows are also weighted by the loss's curvature */
    size_t count, linear, nodes[TREE_MAX_NODES]; /* the first `linear` of them enter linearly */
    double *values, *slopes, *jacobian, *factor, *damped;
} fitter;

typedef struct normal_equations {
    double loss;
    double *gram; /* the lower triangle of [J r]ᵀ[J r], in rows of count + 1 */
} normal_equations;

/* Whether the result is linear in the marked constants together. */
static bool is_linear(const tree_formula *formula, const bool *marked) {
    int degrees[TREE_MAX_NODES], last = 0;
    for (size_t n = 0; n < formula->count; n++) {
        const tree_node *node = &formula->nodes[n];
        int a = node->left < 0 ? marked[n] : degrees[node->left],
            b = node->right < 0 ? 0 : degrees[node->right];
        for (int level = 0; node->op == TREE_LEVEL && level < node->value; level++)
            b |= degrees[node->right + level];
        last = node->op == TREE_LEVEL ? b
               : node->op == TREE_MUL ? a + b
               : node->op == TREE_DIV ? a + 2 * b
               : node->op <= TREE_NEG ? (a > b ? a : b)
                                      : 2 * (a + b);
        degrees[n] = last = last > 2 ? 2 : last;
    }
    return last < 2;
}

void mark_linear_constants(const tree_formula *formula, bool *linear) {
    memset(linear, 0, formula->count * sizeof *linear);
    for (size_t n = 0; n < formula->count; n++)
        if ((linear[n] = formula->fitted[n]))
            linear[n] = is_linear(formula, linear);
}

static void list_constants(const tree_formula *formula, fitter *f) {
    bool linear[TREE_MAX_NODES];
    mark_linear_constants(formula, linear);
    for (size_t n = 0; n < formula->count; n++)
        if (linear[n])
            f->nodes[f->count++] = n;
    f->linear = f->count;
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n] && !linear[n])
            f->nodes[f->count++] = n;
}

static bool open_fitter(job *work, const sym_settings *set, const sym_problem *problem,
                        const double *weights, const tree_formula *formula, fitter *f) {
    *f = (fitter){work,
                  (sym_loss)set->values[SYM_LOSS],
                  set->values[SYM_HUBER_DELTA] / problem->unit,
                  problem,
                  weights,
                  .curved = true};
    list_constants(formula, f);
    f->values = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    f->slopes = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    f->jacobian = scratch_uninitialised(work, f->count + 1, TREE_TILE, sizeof(double));
    f->factor = scratch_doubles(work, f->count + 1, f->count + 1);
    f->damped = scratch_doubles(work, f->count + 1, f->count + 1);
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
               size = size_of_constant(formula->nodes[f->nodes[a]].value);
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

/* Returns the fall in the loss that the linearised formula expects of an undamped step. */
static double solve_step(const fitter *f, const normal_equations *system, double damping,
                         double *step) {
    size_t width = f->count + 1;
    const double *gradient = system->gram + f->count * width;
    memcpy(f->damped, system->gram, width * width * sizeof *f->damped);
    for (size_t a = f->linear; a < f->count; a++)
        f->damped[a * width + a] *= 1 + damping;
    memcpy(step, gradient, f->count * sizeof *step);
    gram_factor(f->damped, f->count, LEAST_DAMPING, f->factor);
    gram_solve(f->factor, f->count, step);
    double gain = 0;
    for (size_t a = 0; a < f->count; a++)
        gain += step[a] * gradient[a];
    return gain;
}

static void take_step(const fitter *f, const normal_equations *system, double damping,
                      tree_formula *formula) {
    double step[TREE_MAX_NODES];
    solve_step(f, system, damping, step);
    for (size_t a = 0; a < f->count; a++) {
        double *value = &formula->nodes[f->nodes[a]].value,
               moved = *value + step[a] * size_of_constant(*value);
        *value = isfinite(moved) ? moved : *value;
    }
}

static void copy_nodes(tree_node *to, const tree_node *from, size_t count) {
    memcpy(to, from, count * sizeof *to);
}

/* Solves for the linear constants, and builds the system there if its loss is below `bar`. Under
 * another loss than the squared one a solve is only a step, which is undone if it does harm. */
static bool project(const fitter *f, tree_formula *formula, double bar, normal_equations *system) {
    fitter linear = *f;
    linear.count = f->linear;
    for (int solves = 1; f->linear; solves++) {
        if (!build(&linear, formula, INFINITY, system))
            return false;
        double before = system->loss;
        tree_node old[TREE_MAX_NODES];
        copy_nodes(old, formula->nodes, formula->count);
        take_step(&linear, system, 0, formula);
        if (!build(f, formula, before, system)) {
            copy_nodes(formula->nodes, old, formula->count);
            break;
        }
        if (system->loss > CANCELLING * before || solves == LINEAR_SOLVES)
            return system->loss < bar;
    }
    return build(f, formula, bar, system);
}

static double descend(const fitter *f, tree_formula *formula, int steps) {
    normal_equations system = new_equations(f), trial = new_equations(f);
    if (!job_ok(f->work) || !project(f, formula, INFINITY, &system))
        return INFINITY;
    bool undamped = false;
    for (double damping = FIRST_DAMPING; steps > 0 && damping < MOST_DAMPING; steps--) {
        tree_node old[TREE_MAX_NODES];
        copy_nodes(old, formula->nodes, formula->count);
        take_step(f, &system, damping, formula);
        if (project(f, formula, system.loss, &trial)) {
            normal_equations last = system;
            system = trial, trial = last;
            if (last.loss - system.loss < LEAST_GAIN * system.loss && damping < FIRST_DAMPING)
                break;
            damping = fmax(damping / 10, LEAST_DAMPING);
            continue;
        }
        copy_nodes(formula->nodes, old, formula->count);
        double step[TREE_MAX_NODES];
        double gain = solve_step(f, &system, 0, step);
        if (gain < LEAST_GAIN * system.loss)
            break;
        /* Rounding can hide a damped step's gain, and more damping would only shrink it. */
        bool hidden = !undamped && solve_step(f, &system, damping, step) < HIDDEN_GAIN * gain;
        undamped |= hidden;
        damping = hidden ? LEAST_DAMPING : fmax(damping, 1e-8) * 10;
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

double tree_loss(job *work, const sym_settings *set, const sym_problem *problem,
                 const double *weights, const tree_formula *formula) {
    scratch_mark mark = scratch_top(work);
    fitter f;
    open_fitter(work, set, problem, weights, formula, &f);
    f.count = 0;
    normal_equations system = new_equations(&f);
    double loss = job_ok(work) && build(&f, formula, INFINITY, &system) ? system.loss : INFINITY;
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

/* s², for the system that this builds; NAN if there are too few rows. */
static double find_variance(fitter *f, const tree_formula *formula, normal_equations *system) {
    size_t rows = f->problem->train_rows;
    f->curved = f->loss == SYM_LOSS_LOGLOSS;
    if (!job_ok(f->work) || rows <= f->count || !build(f, formula, INFINITY, system))
        return NAN;
    return f->curved ? 1 / (double)rows
                     : (f->loss == SYM_LOSS_MSE ? system->loss : robust_variance(f, formula)) /
                           (double)(rows - f->count);
}

static void find_errors(fitter *f, tree_formula *formula) {
    normal_equations system = new_equations(f);
    double variance = find_variance(f, formula, &system);
    if (isnan(variance))
        return;
    double errors[TREE_MAX_NODES];
    gram_standard_errors(system.gram, f->count, variance, f->factor, errors);
    for (size_t a = 0; a < f->count; a++)
        formula->errors[f->nodes[a]] =
            errors[a] * size_of_constant(formula->nodes[f->nodes[a]].value);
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

double tree_covariance(job *work, const sym_settings *set, const sym_problem *problem,
                       const tree_formula *formula, double *factor) {
    scratch_mark mark = scratch_top(work);
    fitter f;
    open_fitter(work, set, problem, noise_weights(work, set, problem, formula), formula, &f);
    for (size_t n = 0, a = 0; n < formula->count; n++)
        if (formula->fitted[n])
            f.nodes[a++] = n;
    normal_equations system = new_equations(&f);
    double variance = find_variance(&f, formula, &system);
    if (!isnan(variance))
        gram_factor(system.gram, f.count, DBL_EPSILON, f.factor);
    for (size_t a = 0; a < f.count && !isnan(variance); factor += ++a)
        memcpy(factor, f.factor + a * (f.count + 1), (a + 1) * sizeof *factor);
    scratch_release(work, mark);
    return variance;
}

static bool has_kink(const fitter *f, const tree_formula *formula) {
    return f->loss == SYM_LOSS_MAE || tree_has_operator(formula, TREE_ABS) ||
           tree_has_operator(formula, TREE_MIN) || tree_has_operator(formula, TREE_MAX);
}

static bool is_at_minimum(const fitter *f, tree_formula formula) {
    normal_equations system = new_equations(f);
    if (!job_ok(f->work) || !build(f, &formula, INFINITY, &system))
        return false;
    /* A log loss that vanishes has no minimum: the classes are separated. */
    if (system.loss < (f->loss == SYM_LOSS_MAE ? ROUNDING : ROUNDING * ROUNDING))
        return f->loss != SYM_LOSS_LOGLOSS;
    double step[TREE_MAX_NODES],
        freedom = fmax((double)f->problem->train_rows - (double)f->count, 1);
    double allowed = SETTLED_OFFSET * SETTLED_OFFSET * system.loss / freedom;
    return solve_step(f, &system, 0, step) <= allowed ||
           (has_kink(f, &formula) && system.loss - descend(f, &formula, KINK_STEPS) <= allowed);
}

bool tree_has_converged(job *work, const sym_settings *set, const sym_problem *problem,
                        const tree_formula *formula) {
    scratch_mark mark = scratch_top(work);
    fitter f;
    bool converged =
        open_fitter(work, set, problem, noise_weights(work, set, problem, formula), formula, &f) &&
        is_at_minimum(&f, *formula);
    scratch_release(work, mark);
    return converged;
}
