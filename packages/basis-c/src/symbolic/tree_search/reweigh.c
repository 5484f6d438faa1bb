#include "symbolic/tree_search/reweigh.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "symbolic/model/noise.h"

/* The spread of the logarithm of new weights over old ones. At 0.2, the old ones lose 4% of the
 * constants' precision, which is not worth refitting the archive for. */
static const double LEAST_CHANGE = 0.2;
/* The same for one formula's last rounds, where it moves a constant far less than its error. */
static const double SETTLED_CHANGE = 0.005;

/* Per unit of length: twice the price on a tile of rows, since scouts try very many forms. */
static const double SCOUT_CHOICE_PRICE = 0.025;

/* What a rough formula misses looks relative, whatever the noise. Weights that follow it too soon
 * let the search neglect the large rows, which then confirms them. So an early search takes fully
 * relative errors only if they lose this many times less. */
static const double EARLY_DOUBT = 10;

enum { REFIT_STEPS = 12, MOST_ROUNDS = 8 };

static double *values_on(evaluator *ev, const sample *rows, const expression *s) {
    double *values = scratch_doubles(ev->work, (size_t)rows->stride, 1);
    for (int first = 0; values && first < rows->stride; first += rows->tile) {
        const double *tile = evaluate_tile(ev, rows, s, first);
        if (!tile)
            return NULL;
        memcpy(values + first, tile, (size_t)rows->tile * sizeof *tile);
    }
    return values && all_finite(values, (size_t)rows->stride) ? values : NULL;
}

static double change_of_weights(const sample *rows, noise_model model, const double *values) {
    double mean = 0, square = 0;
    for (int i = 0; i < rows->rows; i++) {
        double ratio = log(rows->given[i] * noise_weight(model, values[i]) / rows->weights[i]);
        mean += ratio / rows->rows, square += ratio * ratio / rows->rows;
    }
    return sqrt(fmax(square - mean * mean, 0));
}

static void apply_noise(sample *rows, const table_facts *facts, noise_model model,
                        const double *values) {
    for (int i = 0; i < rows->rows; i++)
        rows->weights[i] = rows->given[i] * noise_weight(model, values[i]);
    sample_normalise(rows, facts);
}

typedef struct judged_expression {
    double criterion, doubt;
    const expression *expression;
    const double *values;
    noise_model model;
} judged_expression;

static void judge(evaluator *ev, const fitness *main, const expression *s, double *tried,
                  judged_expression *best) {
    const sample *rows = main->rows;
    if (*tried == s->length + log(s->loss))
        return;
    *tried = s->length + log(s->loss);
    const double *values = values_on(ev, rows, s);
    if (!values)
        return;
    fitted_rows fitted = {rows->y, values, rows->given, (size_t)rows->rows, 1};
    noise_model model = noise_fit(&fitted, best->doubt);
    double criterion = log(noise_loss(model, &fitted)) + price_of_length(main->price, s->length);
    if (criterion < best->criterion)
        *best = (judged_expression){criterion, best->doubt, s, values, model};
}

static void refit_archive(evaluator *ev, shared_state *shared, const expression *newcomer) {
    archive *old = scratch_uninitialised(ev->work, 1, 1, sizeof *old);
    if (!old)
        return;
    *old = shared->found;
    old->entries[old->count++] = *newcomer;
    shared->found.count = 0;
    for (expression *s = old->entries; s < old->entries + old->count; s++) {
        move_settle(ev, &shared->main, s, REFIT_STEPS);
        if (s == old->entries ||
            (is_eligible(&shared->main, s) && is_regular(ev, shared->main.rows, s)))
            archive_add(&shared->found, SYM_LOSS_MSE, s);
    }
}

bool follow_noise(evaluator *ev, samples *data, shared_state *shared, noise_source *source) {
    /* A target that is measured from its mean varies too little for its errors to. */
    if (data->facts.target.shift != 0)
        return false;
    judged_expression best = {.criterion = source->criterion,
                              .doubt = source->early ? EARLY_DOUBT : 1};
    judge(ev, &shared->main, archive_best(&shared->found, &shared->main), source->tried, &best);
    /* Under the wrong weights, a scout's good find never reaches that archive. */
    for (int k = 0; k < SCOUT_VIEWS; k++) {
        fitness view = shared->scouts[k];
        view.price.rate = SCOUT_CHOICE_PRICE;
        if (shared->scouted[k].count)
            judge(ev, &shared->main, archive_best(&shared->scouted[k], &view),
                  source->tried + 1 + k, &best);
    }
    source->criterion = best.criterion;
    if (!best.expression ||
        !(change_of_weights(&data->main, best.model, best.values) > LEAST_CHANGE))
        return false;
    const double *all_values = values_on(ev, &data->full, best.expression);
    if (!all_values)
        return false;
    apply_noise(&data->main, &data->facts, best.model, best.values);
    apply_noise(&data->full, &data->facts, best.model, all_values);
    refit_archive(ev, shared, best.expression);
    return true;
}

bool fit_under_own_noise(evaluator *ev, samples *data, expression *s) {
    sample *rows = &data->full;
    int round = 0;
    for (; round < MOST_ROUNDS && data->facts.target.shift == 0; round++) {
        const double *values = values_on(ev, rows, s);
        if (!values)
            break;
        noise_model model =
            noise_fit(&(fitted_rows){rows->y, values, rows->given, (size_t)rows->rows, 1}, 1);
        if (!(change_of_weights(rows, model, values) > SETTLED_CHANGE))
            break;
        apply_noise(rows, &data->facts, model, values);
        fit_closely(ev, rows, s, REFIT_STEPS);
    }
    return round > 0;
}
