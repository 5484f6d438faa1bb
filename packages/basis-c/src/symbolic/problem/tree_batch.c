#include "symbolic/problem/tree_batch.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "symbolic/problem/tree_fit.h"

/* Within this power of two, a loss in the caller's units neither overflows nor vanishes. */
enum { SAFE_LOSS_EXPONENT = 300 };

static void measure_candidate(job *worker, void *context, size_t candidate) {
    tree_batch *batch = context;
    batch->losses[candidate] = measure_tree(worker, batch->set, batch->problem,
                                            &batch->formulas[candidate], batch->outlier_distance);
}

static void measure(job *work, tree_batch *batch) {
    if (!batch->measured)
        parallel_for(work, batch->count, 400 * (double)batch->count * (double)batch->problem->rows,
                     measure_candidate, batch);
    batch->measured = job_ok(work);
}

static bool scorer_can_tell(const tree_batch *batch) {
    return abs(loss_exponent(batch->set, batch->problem)) < SAFE_LOSS_EXPONENT;
}

size_t tree_batch_open(job *work, tree_batch *batch) {
    batch->measured = false;
    if (batch->set->learns_noise || batch->outlier_distance > 0 || !scorer_can_tell(batch))
        measure(work, batch);
    return batch->count;
}

static double ranked_loss(const tree_batch *batch, size_t candidate, int part, double scored) {
    const tree_losses *own = &batch->losses[candidate];
    if (!scorer_can_tell(batch) || (batch->measured && own->plain[part] == UNUSABLE_LOSS))
        return own->weighted[part];
    if (scored == UNUSABLE_LOSS)
        return scored;
    double gain =
        batch->measured && own->plain[part] > 0 ? own->weighted[part] / own->plain[part] : 1;
    return fmin(ldexp(scored, -loss_exponent(batch->set, batch->problem)) * gain, UNUSABLE_LOSS);
}

void tree_batch_read(const tree_batch *batch, const double *results, double *train, double *valid,
                     double *outliers) {
    for (size_t i = 0; i < batch->count; i++) {
        train[i] = ranked_loss(batch, i, 0, results[2 * i]);
        valid[i] = ranked_loss(batch, i, 1, results[2 * i + 1]);
        outliers[i] = batch->measured ? batch->losses[i].of_outliers : 0;
    }
}

void tree_batch_keep(job *work, const tree_batch *batch, const tree_formula *formula, bool output,
                     search_results *into) {
    tree_formula kept = *formula;
    kept.train_loss = callers_loss(batch->set, batch->problem, kept.train_loss);
    kept.valid_loss = callers_loss(batch->set, batch->problem, kept.valid_loss);
    kept.objective = callers_loss(batch->set, batch->problem, kept.objective);
    tree_standard_errors(work, batch->set, batch->problem, &kept);
    write_bytes(output ? &into->outputs : &into->frontier, &kept, sizeof kept);
    ++*(output ? &into->output_count : &into->frontier_count);
}

size_t tree_batch_flatten(const void *state, size_t candidate, double *values) {
    const tree_formula *formula = &((const tree_batch *)state)->formulas[candidate];
    for (const tree_node *node = formula->nodes; values && node < formula->nodes + formula->count;
         node++) {
        *values++ = node->op;
        *values++ = node->left;
        *values++ = node->right;
        *values++ = node->feature;
        *values++ = node->value;
    }
    return formula->count;
}

const double *tree_batch_targets(const void *state) {
    return ((const tree_batch *)state)->problem->targets;
}

void tree_batch_score(job *work, void *state, double *results) {
    tree_batch *batch = state;
    measure(work, batch);
    for (size_t i = 0; i < 2 * batch->count && job_ok(work); i++)
        results[i] = callers_loss(batch->set, batch->problem, batch->losses[i / 2].plain[i % 2]);
}

void tree_batch_run(job *work, const strategy_calls *strategy, void *state) {
    while (job_ok(work) && strategy->propose(work, state)) {
        double results[2 * TREE_BATCH];
        strategy->score(work, state, results);
        if (job_ok(work))
            strategy->accept(state, results);
    }
}
