/* Levenberg-Marquardt: (JᵀJ + μ·diag(JᵀJ))·δ = Jᵀr. The damping μ also absorbs constants that
 * only rescale one another. */
#include "symbolic/tree_search/lab.h"

static const double LEAST_DAMPING = 1e-13, MOST_DAMPING = 1e3;

double misfit(sample_loss kind, double loss) {
    if (kind == FIT_LOGISTIC)
        return loss;
    return log((kind == FIT_ABSOLUTE ? loss * loss : loss) + 0.1 * EXACT_LOSS);
}

bool is_exact(sample_loss kind, double loss) {
    return kind != FIT_LOGISTIC && (kind == FIT_ABSOLUTE ? loss * loss : loss) < EXACT_LOSS;
}

void system_factor(lab *l, const normal_system *system, double damping) {
    int count = system->count;
    for (int a = 0; a < count; a++) {
        double *row = l->factor[a];
        for (int b = 0; b <= a; b++) {
            double rest = system->gram[a][b];
            for (int k = 0; k < b; k++)
                rest -= row[k] * l->factor[b][k];
            /* The diagonal holds reciprocals. */
            row[b] = b < a ? rest * l->factor[b][b]
                           : 1 / sqrt(fmax(rest, 0) + damping * system->gram[a][a] + 1e-100);
        }
    }
    l->spent += count * count * (3 + 0.25 * count);
}

void system_solve_lower(const lab *l, int count, double *vector) {
    for (int a = 0; a < count; a++) {
        for (int k = 0; k < a; k++)
            vector[a] -= l->factor[a][k] * vector[k];
        vector[a] *= l->factor[a][a];
    }
}

void system_solve(const lab *l, int count, double *vector) {
    system_solve_lower(l, count, vector);
    for (int a = count - 1; a >= 0; a--) {
        vector[a] *= l->factor[a][a];
        for (int k = 0; k < a; k++)
            vector[k] -= l->factor[a][k] * vector[a];
    }
}

void least_squares(lab *l, const double *const *columns, int count, const double *target, int rows,
                   double *solution) {
    normal_system *system = &l->systems[0];
    system->count = count;
    for (int a = 0; a < count; a++) {
        solution[a] = l->math->dot(columns[a], target, (size_t)rows);
        for (int b = 0; b <= a; b++)
            system->gram[a][b] = l->math->dot(columns[a], columns[b], (size_t)rows);
    }
    system_factor(l, system, 1e-10);
    system_solve(l, count, solution);
}

/* Returns the fall in loss that the linear model expects, within a factor of two. */
static double find_step(lab *l, const normal_system *system, double damping, double *step) {
    const double *gradient = system->gram[system->count];
    for (int a = 0; a < system->count; a++)
        step[a] = gradient[a];
    system_factor(l, system, damping);
    system_solve(l, system->count, step);
    double expected = 0;
    for (int a = 0; a < system->count; a++)
        expected += step[a] * gradient[a];
    return expected;
}

static void descend(lab *l, const sample *rows, sketch *s, int steps, double least_gain,
                    double damping) {
    normal_system *system = &l->systems[0], *trial = &l->systems[1];
    s->loss = INFINITY;
    if (!system_build(l, rows, s, INFINITY, system))
        return;
    for (; steps > 0 && damping < MOST_DAMPING && system->loss > 1e-31; steps--) {
        double step[MAX_CONSTANTS], before[MAX_CONSTANTS], enough = least_gain * system->loss;
        double expected = find_step(l, system, damping, step);
        /* Strong damping can hide a long, shallow valley. */
        if (expected < enough && damping > 1e-9)
            expected = find_step(l, system, damping = fmax(1e-4 * damping, 1e-9), step);
        if (!(expected >= enough))
            break;
        for (int a = 0; a < system->count; a++) {
            before[a] = s->parts[system->parts[a]].value;
            s->parts[system->parts[a]].value += step[a];
        }
        if (system_build(l, rows, s, system->loss, trial)) {
            double gain = system->loss - trial->loss;
            normal_system *old = system;
            system = trial, trial = old;
            if (gain < enough && expected < 10 * enough)
                break;
            damping = fmax(damping * (gain > 0.7 * expected ? 0.1 : 0.5), LEAST_DAMPING);
        } else {
            for (int a = 0; a < system->count; a++)
                s->parts[system->parts[a]].value = before[a];
            damping = fmax(damping * 10, 1e-7);
        }
    }
    s->loss = system->loss;
}

void fit_constants(lab *l, const sample *rows, sketch *s, int steps, double least_gain) {
    descend(l, rows, s, steps, least_gain, is_exact(rows->loss, s->loss) ? 1e-11 : 1e-4);
}

void fit_closely(lab *l, const sample *rows, sketch *s, int steps) {
    descend(l, rows, s, steps, 1e-14, 1e-11);
}

void fit_coefficients(lab *l, const sample *rows, sketch *s) {
    for (int i = 1; i < s->count; i++)
        s->parts[i].frozen = s->parts[i].parent != 0;
    descend(l, rows, s, rows->loss == FIT_SQUARED ? 1 : 6, 1e-4, 1e-10);
    sketch_freeze(s, 0, false);
}
