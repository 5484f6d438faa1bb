#include "symbolic/templates/redundant.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/problem/tree_fit.h"

enum { FIT_STEPS = 60 };

/* As a share of the constant: small enough for a fit to follow at once. */
static const double NUDGE = 0.01;
/* Losses that differ by a smaller share are the same; a robust fit converges no closer. */
static const double SAME_LOSS = 1e-4;

typedef struct refitter {
    job *work;
    const sym_settings *set;
    const sym_problem *problem;
    const double *weights;
} refitter;

static double refit(const refitter *r, tree_formula *formula) {
    return tree_fit(r->work, r->set, r->problem, r->weights, formula, FIT_STEPS);
}

/* Where a constant goes if the nudged one goes from `from` to `to`. */
static double follow(double before, double nudged, double from, double to) {
    if (to == 0)
        return before - (nudged - before) / NUDGE;
    double power = log(nudged / before) / log1p(NUDGE);
    double sign = to / from < 0 && fmod(round(power), 2) != 0 ? -1 : 1;
    return isfinite(power) ? sign * before * pow(fabs(to / from), power) : before;
}

static bool make_neutral(const refitter *r, tree_formula *formula, size_t at, double neutral) {
    double allowed = (1 + SAME_LOSS) * tree_loss(r->work, r->set, r->problem, r->weights, formula) +
                     EXACT_SHARE * EXACT_SHARE;
    tree_formula trial = *formula;
    trial.fitted[at] = false;
    trial.nodes[at].value *= 1 + NUDGE;
    if (!(refit(r, &trial) <= allowed))
        return false;
    for (size_t n = 0; n < trial.count; n++)
        if (trial.fitted[n])
            trial.nodes[n].value = follow(formula->nodes[n].value, trial.nodes[n].value,
                                          formula->nodes[at].value, neutral);
    trial.nodes[at].value = neutral;
    if (!(refit(r, &trial) <= allowed))
        return false;
    *formula = trial;
    return true;
}

void drop_redundant_constants(job *work, const sym_settings *set, const sym_problem *problem,
                              size_t named, tree_formula *formula) {
    /* Offsets go first, since a factor is followed exactly only if nothing else is free. */
    static const double NEUTRAL[] = {0, 1, -1};
    scratch_mark mark = scratch_top(work);
    refitter r = {work, set, problem, noise_weights(work, set, problem, formula)};
    tree_standard_errors(work, set, problem, formula);
    for (size_t k = 0; k < COUNT_OF(NEUTRAL); k++)
        for (size_t n = named; n < formula->count && job_ok(work); n++)
            while (n < formula->count && formula->fitted[n] && isinf(formula->errors[n]) &&
                   make_neutral(&r, formula, n, NEUTRAL[k])) {
                tree_leave_out(formula, (int)n);
                tree_standard_errors(work, set, problem, formula);
            }
    scratch_release(work, mark);
}
