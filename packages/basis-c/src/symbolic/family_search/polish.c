#include "symbolic/family_search/polish.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/family_search/newton.h"

static const double FIRST_STEP = 0.1, GROWTH = 2, SHRINKAGE = 0.35, LONGEST_STEP = 1;

void polish_start(job *work, polisher *polish, const guide *from, const sym_settings *set,
                  const family_formula *formula) {
    size_t batch_size = sym_size(set, SYM_POLISH_BATCH_SIZE);
    *polish = (polisher){.best = *formula,
                         .method = sym_is(set, SYM_POLISH_METHOD, POLISH_LM) ? POLISH_NEWTON
                                   : batch_size                              ? POLISH_BATCHED
                                                                             : POLISH_SEQUENTIAL,
                         .passes_left = sym_size(set, SYM_POLISH_PASSES),
                         .batch_size = batch_size,
                         .stream = {(uint64_t)formula->generation << 32 | sym_size(set, SYM_SEED)}};
    guide_scales(work, from, formula, polish->scales);
    for (size_t t = 0; t < formula->count; t++)
        if (family_is_unary(formula->terms[t].op)) {
            polish->terms[polish->coordinates / 2] = t;
            polish->coordinates += 2;
        }
    for (size_t c = 0; c < polish->coordinates; c++)
        polish->steps[c] = FIRST_STEP;
}

static void move_coordinate(const polisher *polish, size_t coordinate, double steps,
                            family_formula *trial) {
    size_t t = polish->terms[coordinate / 2];
    double length = steps * polish->steps[coordinate];
    move_argument(&trial->terms[t], polish->scales[t], coordinate % 2 ? 0 : length,
                  coordinate % 2 ? length : 0);
}

static void coordinate_trial(const polisher *polish, size_t index, family_formula *trial) {
    *trial = polish->best;
    move_coordinate(polish, index / 2, index % 2 ? -1 : 1, trial);
}

static size_t batched_trials(polisher *polish, family_formula *trials) {
    size_t count = max_size(polish->batch_size, 2 * polish->coordinates);
    for (size_t i = 0; i < 2 * polish->coordinates; i++)
        coordinate_trial(polish, i, &trials[i]);
    for (size_t i = 2 * polish->coordinates; i < count; i++) {
        trials[i] = polish->best;
        for (size_t c = 0; c < polish->coordinates; c++)
            move_coordinate(polish, c,
                            random_normal(&polish->stream) / sqrt((double)polish->coordinates),
                            &trials[i]);
    }
    return count;
}

static size_t newton_trials(job *work, const polisher *polish, const guide *from,
                            family_formula *trials) {
    static const double DAMPINGS[] = {1e-10, 1e-6, 1e-4, 1e-2, 1, 100};
    scratch_mark mark = scratch_top(work);
    linearised model;
    size_t count = 0;
    /* Freeing a plain constant costs complexity, so steps are tried with and without. */
    for (int keep_plain = 0; keep_plain < 2; keep_plain++)
        if (newton_linearise(work, from, &from->training, &polish->best, FAMILY_MAX_TERMS,
                             keep_plain, &model))
            for (size_t i = 0; i < COUNT_OF(DAMPINGS); i++)
                count += newton_step(work, &model, DAMPINGS[i], &trials[count]);
    scratch_release(work, mark);
    return count;
}

size_t polish_propose(job *work, polisher *polish, const guide *from, family_formula *trials) {
    if (polish->passes_left == 0 || polish->coordinates == 0)
        return 0;
    if (polish->method == POLISH_NEWTON)
        return newton_trials(work, polish, from, trials);
    if (polish->method == POLISH_BATCHED)
        return batched_trials(polish, trials);
    coordinate_trial(polish, polish->cursor, trials);
    return 1;
}

static void adapt_step(polisher *polish, size_t coordinate, bool gained) {
    polish->steps[coordinate] =
        fmin(polish->steps[coordinate] * (gained ? GROWTH : SHRINKAGE), LONGEST_STEP);
}

/* A gain in the first direction makes the second needless. */
static void next_sequential_trial(polisher *polish, bool gained) {
    if (gained || polish->cursor % 2) {
        adapt_step(polish, polish->cursor / 2, gained);
        polish->cursor |= 1;
    }
    polish->cursor = (polish->cursor + 1) % (2 * polish->coordinates);
    polish->passes_left -= polish->cursor == 0;
}

void polish_accept(polisher *polish, const tie_rule *rule, const family_formula *trials,
                   size_t count) {
    const family_formula *start = &polish->best, *best = start;
    for (size_t i = 0; i < count; i++)
        if (ranks_before(rule, &trials[i], best))
            best = &trials[i];
    if (polish->method == POLISH_SEQUENTIAL) {
        next_sequential_trial(polish, best != start);
    } else if (polish->method == POLISH_BATCHED) {
        for (size_t c = 0; c < polish->coordinates; c++)
            adapt_step(polish, c,
                       ranks_before(rule, &trials[2 * c], start) ||
                           ranks_before(rule, &trials[2 * c + 1], start));
        polish->passes_left--;
    } else { /* without a gain, the next pass would repeat this one */
        polish->passes_left = best != start ? polish->passes_left - 1 : 0;
    }
    if (best != start)
        polish->best = *best;
}
