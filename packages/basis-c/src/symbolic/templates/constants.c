/* Many short fits from random starts on a sample of the rows, and longer ones for those that lead.
 */
#include "symbolic/templates/constants.h"

#include "base/memory.h"
#include "symbolic/templates/starts.h"
#include "symbolic/tree_search/draw_rows.h"

enum {
    SAMPLED_ROWS = 2 * TREE_TILE,
    LINEAR_STEPS = 3,
    TRIAL_STEPS = 12,
    FINAL_STEPS = 400,
    /* Starts per member of the population. A frequency has a minimum in every cycle. */
    STARTS = 2,
    WAVE_STARTS = 12,
    /* Without waves, the search ends once the best loss has come up this often. */
    CONFIRMATIONS = 12,
    REWEIGHINGS = 8
};

/* A short fit within this factor of the best loss is carried on. */
static const double PROMISING = 2;
/* Losses that differ by a smaller share belong to the same minimum, or to its mirror image. */
static const double SAME_LOSS = 1e-7;

static bool has_wave(const tree_formula *formula) {
    return tree_has_operator(formula, TREE_SIN) || tree_has_operator(formula, TREE_COS);
}

/* Its weights are the given ones, which may include those of a noise model. */
static sym_problem sample_problem(job *work, const sym_problem *problem, const double *weights,
                                  random_stream *stream) {
    basis_matrix x = problem_training_inputs(problem);
    dataset all = {.x = &x,
                   .rows = problem->train_rows,
                   .inputs = problem->inputs,
                   .row_weights = problem->weights};
    drawn_rows drawn = draw_rows(work, &all, problem->targets, problem->logistic, SAMPLED_ROWS,
                                 SAMPLED_ROWS, stream);
    sym_problem part = *problem;
    part.rows = part.train_rows = drawn.count;
    part.columns = scratch_doubles(work, part.inputs, part.rows);
    part.targets = scratch_doubles(work, part.rows, 1);
    part.weights = scratch_doubles(work, part.rows, 1);
    for (size_t i = 0; i < part.rows && job_ok(work); i++) {
        for (size_t j = 0; j < part.inputs; j++)
            part.columns[j * part.rows + i] = problem->columns[j * problem->rows + drawn.rows[i]];
        part.targets[i] = problem->targets[drawn.rows[i]];
        part.weights[i] = weights[drawn.rows[i]] * drawn_factor(&drawn, i, drawn.count);
    }
    return part;
}

/* Whether the result is linear in the marked constants together. */
static bool is_linear(const tree_formula *formula, const bool *marked) {
    int degrees[TREE_MAX_NODES], last = 0;
    for (size_t n = 0; n < formula->count; n++) {
        const tree_node *node = &formula->nodes[n];
        int a = node->left < 0 ? marked[n] : degrees[node->left],
            b = node->right < 0 ? 0 : degrees[node->right];
        last = node->op == TREE_MUL   ? a + b
               : node->op == TREE_DIV ? a + 2 * b
               : node->op <= TREE_NEG ? (a > b ? a : b)
                                      : 2 * (a + b);
        degrees[n] = last = last > 2 ? 2 : last;
    }
    return last < 2;
}

/* The linear constants go first: a wrong scale would otherwise bend the rest to make up for it. */
static double fit_start(job *work, const sym_settings *set, const sym_problem *part,
                        tree_formula *formula) {
    tree_formula linear = *formula;
    for (size_t n = 0; n < formula->count; n++)
        linear.fitted[n] = false;
    for (size_t n = 0; n < formula->count; n++)
        if ((linear.fitted[n] = formula->fitted[n]))
            linear.fitted[n] = is_linear(&linear, linear.fitted);
    if (!isfinite(tree_fit(work, set, part, part->weights, &linear, LINEAR_STEPS)))
        return INFINITY;
    for (size_t n = 0; n < formula->count; n++)
        formula->nodes[n].value = linear.nodes[n].value;
    return tree_fit(work, set, part, part->weights, formula, TRIAL_STEPS);
}

/* Among equal fits, positive and small constants read best, and avoid a frequency's aliases. */
static double awkwardness(const tree_formula *formula) {
    double total = 0;
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n])
            total += (formula->nodes[n].value < 0) + log1p(fabs(formula->nodes[n].value));
    return total;
}

/* A formula that is already defined competes with the new starts. */
static bool try_starts(job *work, const sym_settings *set, const sym_problem *problem,
                       const double *weights, tree_formula *best, random_stream *stream) {
    sym_problem part = sample_problem(work, problem, weights, stream);
    if (!job_ok(work))
        return false;
    bool waves = has_wave(best);
    size_t starts = sym_size(set, SYM_POPULATION) * (waves ? WAVE_STARTS : STARTS), confirmed = 0;
    double least = INFINITY, rounding = 0;
    for (size_t i = 0; i < part.rows; i++)
        rounding +=
            EXACT_SHARE * EXACT_SHARE * part.weights[i] * pow(part.targets[i] / part.unit, 2);
    tree_formula trial = *best;
    for (size_t start = 0;
         start <= starts && (waves || confirmed < CONFIRMATIONS) && job_poll(work); start++) {
        if (start > 0)
            draw_constants(work, &part, &trial, stream);
        double loss = fit_start(work, set, &part, &trial);
        if (!(loss < PROMISING * least + rounding))
            continue;
        if (!waves || loss < least)
            loss = tree_fit(work, set, &part, part.weights, &trial, FINAL_STEPS);
        bool same = fabs(loss - least) <= SAME_LOSS * loss + rounding;
        if ((same ? awkwardness(&trial) > awkwardness(best) : loss > least) ||
            !isfinite(tree_fit(work, set, problem, weights, &trial, 0))) {
            confirmed += same;
            continue;
        }
        confirmed = same ? confirmed + 1 : 0;
        least = fmin(loss, least), *best = trial;
    }
    return isfinite(least);
}

/* Takes whole turns out of phases, and signs out of constants that are only squared. */
static void tidy(job *work, const sym_settings *set, const sym_problem *problem,
                 tree_formula *formula) {
    double loss = tree_fit(work, set, problem, problem->weights, formula, 0);
    for (size_t n = 0; n < formula->count; n++)
        for (int form = 0; form < 2 && formula->fitted[n]; form++) {
            double *value = &formula->nodes[n].value, before = *value;
            *value = form ? fabs(before) : has_wave(formula) ? remainder(before, 2 * PI) : before;
            if (*value != before && !(tree_fit(work, set, problem, problem->weights, formula, 0) <=
                                      (1 + SAME_LOSS) * loss + EXACT_SHARE * EXACT_SHARE))
                *value = before;
        }
}

static bool same_weights(const double *a, const double *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= 1e-6 * a[i]))
            return false;
    return true;
}

bool settle_constants(job *work, const sym_settings *set, const sym_problem *problem,
                      tree_formula *formula) {
    scratch_mark mark = scratch_top(work);
    const double *weights = NULL;
    bool defined = true;
    for (int round = 0; round < REWEIGHINGS && defined; round++) {
        const double *next = noise_weights(work, set, problem, formula);
        if (!next || (weights && same_weights(weights, next, problem->train_rows)))
            break;
        defined = isfinite(tree_fit(work, set, problem, weights = next, formula, FINAL_STEPS));
    }
    scratch_release(work, mark);
    return defined && job_ok(work);
}

bool search_constants(job *work, const sym_settings *set, const sym_problem *problem,
                      tree_formula *formula, random_stream *stream) {
    scratch_mark mark = scratch_top(work);
    bool found = try_starts(work, set, problem, problem->weights, formula, stream) &&
                 settle_constants(work, set, problem, formula);
    /* Under relative errors, small rows that the first starts ignored may favour another minimum.
     */
    const double *weights = found ? noise_weights(work, set, problem, formula) : NULL;
    if (weights && !same_weights(weights, problem->weights, problem->train_rows))
        found = try_starts(work, set, problem, weights, formula, stream) &&
                settle_constants(work, set, problem, formula);
    if (found)
        tidy(work, set, problem, formula);
    scratch_release(work, mark);
    return found && job_ok(work);
}
