#include "symbolic/templates/unknowns.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sizes.h"
#include "symbolic/model/tree_slopes.h"
#include "symbolic/problem/tree_batch.h"

enum { NEWTON_STEPS = 40 };

/* A row is solved once its error has fallen to this share of the target, or of its first error. */
static const double SOLVED = 1e-9;

/* The template with the function as one more input, on one tile of rows. */
typedef struct open_template {
    const sym_problem *problem;
    filled_template filled;
    size_t function, first, rows;
    double *columns, *workspace, *slopes;
} open_template;

typedef struct linearised {
    double at[TREE_TILE], values[TREE_TILE], slopes[TREE_TILE];
} linearised;

static void linearise(const open_template *t, linearised *line) {
    double ones[TREE_TILE];
    for (size_t i = 0; i < t->rows; i++)
        ones[i] = 1, t->columns[t->problem->inputs * TREE_TILE + i] = line->at[i];
    tree_evaluate(&t->filled.formula, t->columns, TREE_TILE, t->rows, t->workspace, line->values);
    tree_slopes(&t->filled.formula, t->workspace, ones, t->rows, t->slopes);
    memcpy(line->slopes, t->slopes + t->filled.result_of[t->function] * TREE_TILE,
           t->rows * sizeof(double));
}

/* Newton's method with halved steps. A row that has no solution stays where it was. */
static void invert(const open_template *t, linearised *line) {
    const double *y = t->problem->targets + t->first;
    linearised best = *line, trial;
    double shares[TREE_TILE];
    for (size_t i = 0; i < t->rows; i++)
        shares[i] = 1;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        for (size_t i = 0; i < t->rows; i++)
            trial.at[i] = best.at[i] + shares[i] * (y[i] - best.values[i]) / best.slopes[i];
        linearise(t, &trial);
        for (size_t i = 0; i < t->rows; i++) {
            bool nearer =
                fabs(trial.values[i] - y[i]) < fabs(best.values[i] - y[i]) && trial.slopes[i] != 0;
            shares[i] = nearer ? 1 : shares[i] / 4;
            if (nearer)
                best.at[i] = trial.at[i], best.values[i] = trial.values[i],
                best.slopes[i] = trial.slopes[i];
        }
    }
    for (size_t i = 0; i < t->rows; i++)
        if (fabs(best.values[i] - y[i]) <= SOLVED * fmax(fabs(y[i]), fabs(line->values[i] - y[i])))
            line->at[i] = best.at[i], line->values[i] = best.values[i],
            line->slopes[i] = best.slopes[i];
}

/* Leaves the roots of the weights, or under a robust loss the weights themselves. */
static void set_working_rows(const open_template *t, const sym_settings *set, const double *weights,
                             const linearised *line, sym_problem *working) {
    const sym_problem *problem = t->problem;
    bool robust = !problem->logistic && !sym_is(set, SYM_LOSS, SYM_LOSS_MSE);
    for (size_t i = 0, row = t->first; i < t->rows; i++, row++) {
        local_loss local = local_loss_at(problem->logistic ? SYM_LOSS_LOGLOSS : SYM_LOSS_MSE, 0,
                                         problem->targets[row], line->values[i]);
        double target = line->at[i] + local.residual / line->slopes[i];
        double weight =
            fabs(line->slopes[i]) * (robust ? weights[row] : sqrt(weights[row] * local.curvature));
        bool usable = isfinite(target) && isfinite(weight);
        working->targets[row] = usable ? target : line->at[i];
        working->weights[row] = usable ? weight : 0;
    }
}

static void normalise_weights(double *weights, size_t count, bool squares) {
    double unit = binary_unit(weights, count), total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i] = pow(weights[i] / unit, squares ? 2 : 1) + 1e-300;
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
}

/* The function's arguments, and its present values. */
static const double *read_function(job *work, const formula_template *given,
                                   template_filling *filling, open_template *t,
                                   sym_problem *working) {
    const unknown_function *unknown = &given->unknowns[t->function];
    for (size_t j = 0; j < unknown->count && job_ok(work); j++) {
        scratch_mark mark = scratch_top(work);
        const double *values = template_argument(given, filling, unknown->arguments[j], &t->filled)
                                   ? tree_values(work, t->problem, &t->filled.formula)
                                   : NULL;
        if (values && all_finite(values, working->rows))
            memcpy(working->columns + j * working->rows, values, working->rows * sizeof *values);
        else
            job_reject(work,
                       "template: argument %zu of an unknown function is undefined on some row",
                       j + 1);
        scratch_release(work, mark);
    }
    return tree_values(work, working, &filling->functions[t->function]);
}

static bool pose_problem(job *work, const sym_settings *set, const sym_problem *problem,
                         template_filling *filling, size_t function, bool inverts,
                         sym_problem *working) {
    const formula_template *given = set->given_template;
    *working = (sym_problem){.rows = problem->rows,
                             .train_rows = problem->train_rows,
                             .inputs = given->unknowns[function].count,
                             .train_weight = 1};
    working->columns = scratch_doubles(work, working->inputs, working->rows);
    working->targets = scratch_doubles(work, working->rows, 1);
    working->weights = scratch_doubles(work, working->rows, 1);
    open_template *t = scratch_new(work, 1, 1, sizeof *t);
    if (!t)
        return false;
    t->problem = problem, t->function = function;
    t->columns = scratch_doubles(work, problem->inputs + 1, TREE_TILE);
    t->workspace = scratch_doubles(work, TREE_MAX_NODES, TREE_TILE);
    t->slopes = scratch_doubles(work, TREE_MAX_NODES, TREE_TILE);
    const double *present = read_function(work, given, filling, t, working);
    template_fill(given, filling, 0, -1, &t->filled);
    const double *weights = noise_weights(work, set, problem, &t->filled.formula);
    if (!job_ok(work) || !template_fill(given, filling, function, (int)problem->inputs, &t->filled))
        return false;
    for (; t->first < problem->rows && job_poll(work); t->first += TREE_TILE) {
        linearised line;
        t->rows = min_size(TREE_TILE, problem->rows - t->first);
        for (size_t j = 0; j < problem->inputs; j++)
            memcpy(t->columns + j * TREE_TILE, problem->columns + j * problem->rows + t->first,
                   t->rows * sizeof(double));
        memcpy(line.at, present + t->first, t->rows * sizeof(double));
        linearise(t, &line);
        if (inverts && !problem->logistic)
            invert(t, &line);
        set_working_rows(t, set, weights, &line, working);
    }
    bool squares = problem->logistic || sym_is(set, SYM_LOSS, SYM_LOSS_MSE);
    normalise_weights(working->weights, working->train_rows, squares);
    normalise_weights(working->weights + working->train_rows, working->rows - working->train_rows,
                      squares);
    working->unit = binary_unit(working->targets, working->rows);
    return job_ok(work) && all_finite(working->targets, working->rows);
}

static void run_search(job *work, const sym_settings *set, const sym_problem *working,
                       search_results *found) {
    void *state = TREE_STRATEGY.start(work, set, working);
    tree_batch_run(work, &TREE_STRATEGY, state);
    if (job_ok(work))
        TREE_STRATEGY.collect(work, state, found);
    if (state)
        TREE_STRATEGY.stop(state);
}

size_t search_unknown(job *work, const sym_settings *set, const sym_problem *problem,
                      template_filling *filling, size_t function, bool inverts,
                      tree_formula *found) {
    scratch_mark mark = scratch_top(work);
    sym_settings own = *set;
    own.values[SYM_LOSS] =
        problem->logistic || sym_is(set, SYM_LOSS, SYM_LOSS_MSE) ? SYM_LOSS_MSE : SYM_LOSS_MAE;
    /* A given penalty is in the units of y, and decides among the whole formulas. */
    own.values[SYM_COMPLEXITY_PENALTY] = NAN;
    own.units = NULL; /* they judge the whole formulas too */
    own.learns_noise &= !problem->logistic;
    search_results results = {.outputs = {.work = work}, .frontier = {.work = work}};
    sym_problem working;
    if (pose_problem(work, set, problem, filling, function, inverts, &working))
        run_search(work, &own, &working, &results);
    size_t count = job_ok(work) ? results.frontier_count : 0;
    if (count)
        memcpy(found, results.frontier.bytes, results.frontier.size);
    free(results.outputs.bytes);
    free(results.frontier.bytes);
    scratch_release(work, mark);
    return count;
}
