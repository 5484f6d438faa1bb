#include "symbolic/templates/equivalents.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/random.h"

/* Enough for a phase to follow a change of frequency. */
enum { PHASE_STEPS = 30 };

typedef struct chooser {
    job *work;
    const sym_settings *set;
    const sym_problem *problem;
    double allowed;
    tree_formula *formula;
    size_t count, nodes[TREE_MAX_NODES]; /* the constants that do not enter linearly */
} chooser;

static bool is_wave(const tree_node *node) {
    return node->op == TREE_SIN || node->op == TREE_COS || node->op == TREE_TAN;
}

bool tree_has_wave(const tree_formula *formula) {
    for (size_t n = 0; n < formula->count; n++)
        if (is_wave(&formula->nodes[n]))
            return true;
    return false;
}

double awkwardness(const tree_formula *formula) {
    double total = 0;
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n])
            total += (formula->nodes[n].value < 0) + log1p(fabs(formula->nodes[n].value));
    return total;
}

/* The linear constants follow the change, and after some steps the others that are fitted. */
static bool keep_if_equal(const chooser *c, tree_formula *trial, int steps) {
    if (!(tree_fit(c->work, c->set, c->problem, c->problem->weights, trial, steps) <= c->allowed))
        return false;
    for (size_t n = 0; n < trial->count; n++)
        c->formula->nodes[n].value = trial->nodes[n].value;
    return true;
}

static bool try_value(const chooser *c, size_t node, double value, int steps) {
    tree_formula trial = *c->formula;
    trial.nodes[node].value = value;
    trial.fitted[node] = false;
    return value != c->formula->nodes[node].value && keep_if_equal(c, &trial, steps);
}

/* The least step in a wave's angle between two rows. */
static double least_angle_step(const chooser *c, const tree_node *wave) {
    scratch_mark mark = scratch_top(c->work);
    tree_formula angle = *c->formula;
    angle.count = (size_t)wave->left + 1;
    size_t rows = c->problem->train_rows;
    const double *values = tree_values(c->work, c->problem, &angle);
    weighted_value *sorted = scratch_new(c->work, rows, 1, sizeof *sorted);
    double least = INFINITY;
    for (size_t i = 0; sorted && i < rows; i++)
        sorted[i].value = values[i];
    if (sorted)
        order_values(sorted, rows);
    for (size_t i = 1; sorted && i < rows; i++)
        if (sorted[i].value > sorted[i - 1].value)
            least = fmin(least, sorted[i].value - sorted[i - 1].value);
    scratch_release(c->work, mark);
    return least;
}

/* On evenly spaced rows, a wave that steps by over half its period equals a slower one. Whichever
 * constant is its frequency or its period is scaled to that. */
static void slow_down(const chooser *c, const tree_node *wave) {
    double period = wave->op == TREE_TAN ? PI : 2 * PI, step = least_angle_step(c, wave);
    double ratio = fabs(remainder(step, period)) / step;
    for (size_t a = 0; a < c->count && ratio > 0 && ratio < 1; a++)
        for (int inverse = 0; inverse < 2; inverse++) {
            tree_formula before = *c->formula;
            double value = before.nodes[c->nodes[a]].value;
            if (!try_value(c, c->nodes[a], inverse ? value / ratio : value * ratio, PHASE_STEPS))
                continue;
            if (least_angle_step(c, wave) <= period / 2)
                return;
            *c->formula = before;
        }
}

/* Like terms have their constants in like runs. Such runs are put in order of their first. */
static bool swap_runs(const chooser *c, size_t first, size_t length) {
    const size_t *own = c->nodes + first, *next = own + length;
    tree_formula trial = *c->formula;
    if (!(trial.nodes[*own].value > trial.nodes[*next].value))
        return false;
    for (size_t a = 0; a < length; a++) {
        trial.nodes[own[a]].value = c->formula->nodes[next[a]].value;
        trial.nodes[next[a]].value = c->formula->nodes[own[a]].value;
    }
    return keep_if_equal(c, &trial, 0);
}

/* Each swap lowers the list in dictionary order, so this ends. */
static void order_like_terms(const chooser *c) {
    for (bool swapped = true; swapped;) {
        swapped = false;
        for (size_t length = 1; 2 * length <= c->count; length++)
            for (size_t first = 0; first + 2 * length <= c->count; first++)
                swapped |= swap_runs(c, first, length);
    }
}

/* A negative amplitude becomes half a turn of its phase. */
static void reduce_phase(const chooser *c, size_t node) {
    try_value(c, node, remainder(c->formula->nodes[node].value, 2 * PI), 0);
    tree_formula before = *c->formula;
    if (!try_value(c, node, remainder(before.nodes[node].value + PI, 2 * PI), 0))
        return;
    int negatives = 0;
    for (size_t n = 0; n < before.count; n++)
        if (n != node)
            negatives += (c->formula->nodes[n].value < 0) - (before.nodes[n].value < 0);
    if (negatives >= 0)
        *c->formula = before;
}

void choose_usual_form(job *work, const sym_settings *set, const sym_problem *problem,
                       double allowed, tree_formula *formula) {
    chooser c = {work, set, problem, allowed, .formula = formula};
    bool linear[TREE_MAX_NODES], waves = tree_has_wave(formula);
    mark_linear_constants(formula, linear);
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n] && !linear[n])
            c.nodes[c.count++] = n;
    for (size_t n = 0; n < formula->count; n++)
        if (is_wave(&formula->nodes[n]))
            slow_down(&c, &formula->nodes[n]);
    for (size_t a = 0; a < c.count; a++)
        try_value(&c, c.nodes[a], fabs(formula->nodes[c.nodes[a]].value), waves ? PHASE_STEPS : 0);
    for (size_t a = 0; a < c.count && waves; a++)
        reduce_phase(&c, c.nodes[a]);
    order_like_terms(&c);
}
