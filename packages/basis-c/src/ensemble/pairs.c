#include "ensemble/pairs.h"

#include "base/random.h"
#include "training/pair_screening.h"

/* More outputs are screened in this many random combinations. */
enum { MAX_CHANNELS = 4 };
/* Each pair has passed a strict test already, so a gain of one standard error is enough. */
static const double GAIN_Z = 1;

static dense weighted_residuals(job *work, const training_set *w, const additive_model *effects) {
    dense all = effects_residuals(work, w, effects, NULL);
    if (all.cols <= MAX_CHANNELS)
        return all;
    dense mixed = scores_scratch(work, all.rows, MAX_CHANNELS),
          factors = dense_scratch(work, all.cols, MAX_CHANNELS);
    random_stream stream = {w->on.seed};
    for (size_t at = 0; at < all.cols * MAX_CHANNELS && job_ok(work); at++)
        dense_row(factors, at / MAX_CHANNELS)[at % MAX_CHANNELS] = random_normal(&stream);
    if (job_ok(work))
        dense_multiply(work, mixed, 1, as_is(all), as_is(factors), all.cols);
    return mixed;
}

additive_model try_pairs(job *work, training_set *w, additive_model effects, horizon order) {
    size_t before = w->count, most = w->effort->pairs;
    if (!w->on.split.count || !most)
        return effects;
    dense residuals = weighted_residuals(work, w, &effects);
    double *priorities = scratch_copy(work, effects.evidence, w->count);
    for (size_t v = 0; v < w->count && priorities; v++)
        if (order.side != SIDE_BOTH && w->variables[v].of.column == order.column &&
            w->variables[v].of.kind == VARIABLE_NUMBER)
            priorities[v] = -1;
    if (!job_ok(work) || !add_pairs(work, w, residuals, priorities, most))
        return effects;
    additive_model paired = fit_effects(work, w);
    bool better = job_ok(work) && effects_gain(w, &effects, &paired) > GAIN_Z;
    effects_free(better ? &effects.terms : &paired.terms);
    w->count = better ? w->count : before;
    return better ? paired : effects;
}
