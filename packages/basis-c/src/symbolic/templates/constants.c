/* Many short fits from random starts on a sample of the rows, and longer ones for those that lead.
 */
#include "symbolic/templates/constants.h"

#include "base/memory.h"
#include "symbolic/templates/equivalents.h"
#include "symbolic/templates/starts.h"
#include "symbolic/tree_search/draw_rows.h"

enum {
    SAMPLED_ROWS = 2 * TREE_TILE,
    TRIAL_STEPS = 12,
    FINAL_STEPS = 400,
    /* Starts per member of the population. A frequency has a minimum in every cycle. */
    STARTS = 2,
    WAVE_STARTS = 12,
    /* Without waves, the search ends once fresh starts have reached the best loss this often, if
     * they are at least half of all: otherwise there are many minima, and a better may be rare. */
    CONFIRMATIONS = 12,
    REWEIGHINGS = 8
};

/* A short fit within this factor of the best loss is carried on. */
static const double PROMISING = 2;
/* Losses that differ by a smaller share belong to the same minimum, or to its mirror image. */
static const double SAME_LOSS = 1e-7;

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
    sym_problem part = problem_part(work, problem, drawn.rows, drawn.count);
    for (size_t i = 0; i < part.rows && job_ok(work); i++)
        part.weights[i] = weights[drawn.rows[i]] * drawn_factor(&drawn, i, drawn.count);
    return part;
}

/* One term of a sum is often right while another is not, so some starts keep a random half of the
 * best constants. */
static void keep_half(const tree_formula *best, tree_formula *trial, random_stream *stream) {
    for (size_t n = 0; n < best->count; n++)
        if (best->fitted[n] && random_uniform(stream) < 0.5)
            trial->nodes[n].value = best->nodes[n].value;
}

/* A formula that is already defined competes with the new starts. */
static bool try_starts(job *work, const sym_settings *set, const sym_problem *problem,
                       const double *weights, tree_formula *best, random_stream *stream) {
    sym_problem part = sample_problem(work, problem, weights, stream);
    if (!job_ok(work))
        return false;
    bool waves = tree_has_wave(best);
    size_t starts = sym_size(set, SYM_POPULATION) * (waves ? WAVE_STARTS : STARTS), confirmed = 0;
    double least = INFINITY, rounding = 0;
    for (size_t i = 0; i < part.rows; i++)
        rounding +=
            EXACT_SHARE * EXACT_SHARE * part.weights[i] * pow(part.targets[i] / part.unit, 2);
    tree_formula trial = *best;
    for (size_t start = 0; start <= starts && job_poll(work); start++) {
        if (!waves && confirmed >= CONFIRMATIONS && 2 * confirmed >= start)
            break;
        bool fresh = start <= 2 * CONFIRMATIONS || start % 2 == 0;
        if (start > 0)
            draw_constants(work, &part, &trial, stream);
        if (!fresh)
            keep_half(best, &trial, stream);
        double loss = tree_fit(work, set, &part, part.weights, &trial, TRIAL_STEPS);
        if (!(loss < PROMISING * least + rounding))
            continue;
        if (!waves || loss < least)
            loss = tree_fit(work, set, &part, part.weights, &trial, FINAL_STEPS);
        bool same = fabs(loss - least) <= SAME_LOSS * loss + rounding;
        if ((same ? awkwardness(&trial) > awkwardness(best) : loss > least) ||
            !isfinite(tree_loss(work, set, problem, weights, &trial))) {
            confirmed += same && fresh;
            continue;
        }
        confirmed = same ? confirmed + fresh : 0;
        least = fmin(loss, least), *best = trial;
    }
    trial = *best;
    if (isfinite(least))
        choose_usual_form(work, set, &part, least + SAME_LOSS * least + rounding, &trial);
    if (isfinite(tree_loss(work, set, problem, weights, &trial)))
        *best = trial;
    return isfinite(least);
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
    scratch_release(work, mark);
    return found && job_ok(work);
}
