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

/* The operand that a node only passes on, beside that constant; or −1. A named constant must not
 * become the result, which is the last node. */
static int passed_operand(const tree_formula *formula, const tree_node *node, int constant) {
    double value = formula->nodes[constant].value;
    bool adds = value == 0 && (node->op == TREE_ADD || node->op == TREE_SUB);
    bool scales = value == 1 && (node->op == TREE_MUL || node->op == TREE_DIV);
    bool commutes = node->op == TREE_ADD || node->op == TREE_MUL;
    int other = node->right == constant              ? node->left
                : commutes && node->left == constant ? node->right
                                                     : -1;
    return (adds || scales) && other >= 0 && formula->nodes[other].op != TREE_CONST ? other : -1;
}

static void leave_out(tree_formula *formula, int constant) {
    const tree_formula old = *formula;
    int places[TREE_MAX_NODES];
    bool needed = false;
    for (const tree_node *node = old.nodes; node < old.nodes + old.count; node++)
        needed |= (node->left == constant || node->right == constant) &&
                  passed_operand(&old, node, constant) < 0;
    if (needed)
        return;
    formula->count = 0;
    for (int n = 0; n < (int)old.count; n++) {
        int passed = passed_operand(&old, &old.nodes[n], constant);
        places[n] = passed >= 0 ? places[passed] : (int)formula->count;
        if (passed >= 0 || n == constant)
            continue;
        formula->fitted[formula->count] = old.fitted[n];
        formula->nodes[formula->count++] = tree_node_moved(old.nodes[n], places);
    }
    formula->complexity = tree_complexity(formula->nodes, formula->count);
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
                leave_out(formula, (int)n);
                tree_standard_errors(work, set, problem, formula);
            }
    scratch_release(work, mark);
}
