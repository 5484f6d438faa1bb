/* Levenberg-Marquardt: (JᵀJ + μ·diag(JᵀJ))·δ = Jᵀr. The damping μ also absorbs constants that
 * only rescale one another. */
#include "symbolic/tree_search/evaluator.h"

/* A fit starts with the first damping; from exact or nearly fitted constants with the second; and
 * for a linear problem with the third. A failed step raises it to the last at least. */
static const double FIRST_DAMPING = 1e-4, CLOSE_DAMPING = 1e-11, LINEAR_DAMPING = 1e-10,
                    RETRY_DAMPING = 1e-7;
static const double LEAST_DAMPING = 1e-13, MOST_DAMPING = 1e3;
/* Strong damping can hide a long, shallow valley, so before it stops a fit looks once with less. */
static const double VALLEY_FACTOR = 1e-4, VALLEY_DAMPING = 1e-9;
/* A step that gains this share of what was expected lets the damping fall fast. */
static const double GOOD_STEP = 0.7;
/* The least shares of the loss that are worth a step: in a close fit, and for coefficients alone.
 */
static const double CLOSE_GAIN = 1e-14, COEFFICIENT_GAIN = 1e-4;
/* The square of float64's precision. */
static const double ROUNDING_LOSS = 1e-31;

enum { REWEIGHTED_STEPS = 6 }; /* for coefficients under a loss other than the squared one */

double misfit(sym_loss kind, double loss) {
    if (kind == SYM_LOSS_LOGLOSS)
        return loss;
    return log((kind == SYM_LOSS_MAE ? loss * loss : loss) + 0.1 * EXACT_LOSS);
}

bool is_exact(sym_loss kind, double loss) {
    return kind != SYM_LOSS_LOGLOSS && (kind == SYM_LOSS_MAE ? loss * loss : loss) < EXACT_LOSS;
}

void system_factor(evaluator *ev, const normal_system *system, double damping) {
    int count = system->count;
    for (int a = 0; a < count; a++) {
        double *row = ev->factor[a];
        for (int b = 0; b <= a; b++) {
            double rest = system->gram[a][b];
            for (int k = 0; k < b; k++)
                rest -= row[k] * ev->factor[b][k];
            /* The diagonal holds reciprocals. */
            row[b] = b < a ? rest * ev->factor[b][b]
                           : 1 / sqrt(fmax(rest, 0) + damping * system->gram[a][a] + 1e-100);
        }
    }
    ev->spent += count * count * (3 + 0.25 * count);
}

void system_solve_lower(const evaluator *ev, int count, double *vector) {
    for (int a = 0; a < count; a++) {
        for (int k = 0; k < a; k++)
            vector[a] -= ev->factor[a][k] * vector[k];
        vector[a] *= ev->factor[a][a];
    }
}

void system_solve(const evaluator *ev, int count, double *vector) {
    system_solve_lower(ev, count, vector);
    for (int a = count - 1; a >= 0; a--) {
        vector[a] *= ev->factor[a][a];
        for (int k = 0; k < a; k++)
            vector[k] -= ev->factor[a][k] * vector[a];
    }
}

void least_squares(evaluator *ev, const double *const *columns, int count, const double *target,
                   int rows, double *solution) {
    normal_system *system = &ev->systems[0];
    system->count = count;
    for (int a = 0; a < count; a++) {
        solution[a] = ev->math->dot(columns[a], target, (size_t)rows);
        for (int b = 0; b <= a; b++)
            system->gram[a][b] = ev->math->dot(columns[a], columns[b], (size_t)rows);
    }
    system_factor(ev, system, LINEAR_DAMPING);
    system_solve(ev, count, solution);
}

/* Returns the fall in loss that the linear model expects, within a factor of two. */
static double find_step(evaluator *ev, const normal_system *system, double damping, double *step) {
    const double *gradient = system->gram[system->count];
    for (int a = 0; a < system->count; a++)
        step[a] = gradient[a];
    system_factor(ev, system, damping);
    system_solve(ev, system->count, step);
    double expected = 0;
    for (int a = 0; a < system->count; a++)
        expected += step[a] * gradient[a];
    return expected;
}

static void descend(evaluator *ev, const sample *rows, expression *s, int steps, double least_gain,
                    double damping) {
    normal_system *system = &ev->systems[0], *trial = &ev->systems[1];
    s->loss = INFINITY;
    if (!system_build(ev, rows, s, INFINITY, system))
        return;
    for (; steps > 0 && damping < MOST_DAMPING && system->loss > ROUNDING_LOSS; steps--) {
        double step[MAX_CONSTANTS], before[MAX_CONSTANTS], enough = least_gain * system->loss;
        double expected = find_step(ev, system, damping, step);
        if (expected < enough && damping > VALLEY_DAMPING)
            expected = find_step(ev, system,
                                 damping = fmax(VALLEY_FACTOR * damping, VALLEY_DAMPING), step);
        if (!(expected >= enough))
            break;
        for (int a = 0; a < system->count; a++) {
            before[a] = s->parts[system->parts[a]].value;
            s->parts[system->parts[a]].value += step[a];
        }
        if (system_build(ev, rows, s, system->loss, trial)) {
            double gain = system->loss - trial->loss;
            normal_system *old = system;
            system = trial, trial = old;
            if (gain < enough && expected < 10 * enough)
                break;
            damping = fmax(damping * (gain > GOOD_STEP * expected ? 0.1 : 0.5), LEAST_DAMPING);
        } else {
            for (int a = 0; a < system->count; a++)
                s->parts[system->parts[a]].value = before[a];
            damping = fmax(damping * 10, RETRY_DAMPING);
        }
    }
    s->loss = system->loss;
}

void fit_constants(evaluator *ev, const sample *rows, expression *s, int steps, double least_gain) {
    descend(ev, rows, s, steps, least_gain,
            is_exact(rows->loss, s->loss) ? CLOSE_DAMPING : FIRST_DAMPING);
}

void fit_closely(evaluator *ev, const sample *rows, expression *s, int steps) {
    descend(ev, rows, s, steps, CLOSE_GAIN, CLOSE_DAMPING);
}

void fit_coefficients(evaluator *ev, const sample *rows, expression *s) {
    for (int i = 1; i < s->count; i++)
        s->parts[i].frozen = s->parts[i].parent != 0;
    descend(ev, rows, s, rows->loss == SYM_LOSS_MSE ? 1 : REWEIGHTED_STEPS, COEFFICIENT_GAIN,
            LINEAR_DAMPING);
    expression_freeze(s, 0, false);
}
