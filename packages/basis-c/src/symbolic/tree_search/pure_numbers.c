#include "symbolic/tree_search/pure_numbers.h"

#include "base/memory.h"
#include "symbolic/model/dimensions.h"
#include "symbolic/problem/tree_fit.h"
#include "symbolic/tree_search/sample.h"

enum { FIT_STEPS = 20 };
/* A true 1 is this many standard errors from its estimate about once in a hundred. */
static const double MOST_ERRORS = 2.6;

/* −1 if none is near enough. */
static int nearest_to_one(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_formula *formula) {
    tree_standard_errors(work, set, problem, formula);
    const unit *units = constant_units(work, set->units, formula);
    int best = -1;
    double least = MOST_ERRORS;
    for (size_t n = 0; units && n < formula->count; n++) {
        double errors = fabs(fabs(formula->nodes[n].value) - 1) / formula->errors[n];
        if (formula->fitted[n] && errors < least && unit_is_one(set->units, &units[n]))
            best = (int)n, least = errors;
    }
    return best;
}

/* The standard errors are linear, so a fit must bear them out. */
static bool round_one(job *work, const sym_settings *set, const sym_problem *problem,
                      tree_formula *formula) {
    int constant = nearest_to_one(work, set, problem, formula);
    const double *weights = noise_weights(work, set, problem, formula);
    if (constant < 0 || !weights)
        return false;
    double freedom = (double)problem->train_rows;
    for (size_t n = 0; n < formula->count; n++)
        freedom -= formula->fitted[n];
    double allowed = tree_loss(work, set, problem, weights, formula) *
                     (1 + MOST_ERRORS * MOST_ERRORS / fmax(freedom, 1));
    tree_formula trial = *formula;
    trial.nodes[constant].value = copysign(1, trial.nodes[constant].value);
    trial.fitted[constant] = false;
    if (!(tree_fit(work, set, problem, weights, &trial, FIT_STEPS) <= allowed))
        return false;
    tree_leave_out(&trial, constant);
    if (!check_units(work, set->units, &trial))
        return false;
    *formula = trial;
    return true;
}

void round_pure_numbers(job *work, const sym_settings *set, const sym_problem *problem,
                        tree_formula *formula) {
    scratch_mark mark = scratch_top(work);
    /* These fits use every row, and with so many a constant costs no accuracy. */
    while (problem->train_rows <= MAIN_ROWS && round_one(work, set, problem, formula))
        scratch_release(work, mark);
    scratch_release(work, mark);
}
