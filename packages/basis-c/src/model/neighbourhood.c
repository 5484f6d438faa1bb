#include "model/neighbourhood.h"

#include "base/order.h"
#include "base/variance.h"
#include "data/repeats.h"
#include "maps/blends.h"

static void forget_lone_levels(job *work, digest *all) {
    scratch_mark mark = scratch_top(work);
    dataset rows = digest_dataset(work, all);
    bool **stands = job_ok(work) ? standing_levels(work, &rows) : NULL;
    for (size_t i = 0; i < all->rows && stands; i++)
        for (size_t c = 0; c < all->table->columns; c++) {
            double *cell = digest_row(all, i) + c;
            if (stands[c] && !column_is_scale(&all->table->column[c]) && *cell >= 0 &&
                !stands[c][(size_t)*cell])
                *cell = ANONYMOUS_LEVEL;
        }
    scratch_release(work, mark);
}

static size_t *count_levels(job *work, const digest *all, size_t c) {
    size_t *sizes = scratch_new(work, all->table->column[c].levels, 1, sizeof *sizes);
    for (size_t i = 0; i < all->rows && sizes; i++)
        if (digest_row(all, i)[c] >= 0)
            sizes[(size_t)digest_row(all, i)[c]]++;
    return sizes;
}

static column_facts number_facts(const digest *all, size_t c) {
    column_facts facts = {INFINITY, -INFINITY, .step = CYCLE_SECONDS[CYCLE_DAY]};
    running_variance halves = {0};
    double others = 0, usual = NAN;
    /* Boyer and Moore's vote, which finds the value of more than half the cells if any is. */
    for (size_t i = 0, lead = 0; i < all->rows && c < all->table->columns; i++) {
        usual = lead ? usual : digest_row(all, i)[c];
        lead = lead == 0 || digest_row(all, i)[c] == usual ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < all->rows; i++) {
        double cell = digest_row(all, i)[c];
        if (isnan(cell))
            continue;
        variance_add(&halves, cell / 2, 1);
        facts.low = fmin(facts.low, cell);
        facts.high = fmax(facts.high, cell);
        others += cell != usual;
        /* From whole days, as dates are, to whole numbers, and then to no step at all. */
        while (*digest_blended(all, i) == 0 && facts.step > 0 && fmod(cell, facts.step) != 0)
            facts.step = facts.step > 1 ? 1 : 0;
    }
    double deviation = halves.deviations.scale * sqrt(halves.deviations.sum / halves.weight);
    facts.gain = isfinite(1 / deviation) ? 1 / deviation : 0;
    facts.usual = others < RARE_SHARE * halves.weight ? usual : NAN;
    return facts;
}

neighbourhood neighbourhood_new(job *work, digest *all) {
    size_t columns = all->table->columns;
    forget_lone_levels(work, all);
    column_facts *facts = scratch_new(work, columns + all->targets, 1, sizeof *facts);
    for (size_t c = 0; c < columns + all->targets && job_ok(work); c++)
        facts[c] = c < columns && column_has_levels(&all->table->column[c])
                       ? (column_facts){.step = 1, .sizes = count_levels(work, all, c)}
                       : number_facts(all, c);
    return (neighbourhood){all, facts, NULL};
}

void neighbourhood_sort(job *work, neighbourhood *near, dense predictions) {
    const digest *all = near->rows;
    weighted_value *keys = scratch_new(work, all->rows, 1, sizeof *keys);
    size_t *order = scratch_new(work, all->rows, 1, sizeof *order);
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < all->rows; i++)
        keys[i] = (weighted_value){2 * (double)digest_class(all, i) +
                                       dense_row(predictions, i)[digest_class(all, i)],
                                   (double)i};
    sort_weighted(keys, all->rows);
    for (size_t i = 0; i < all->rows; i++)
        order[i] = (size_t)keys[i].weight;
    near->order = order;
}

/* Unequal levels, and a gap beside a number, are as far apart as two random numbers. */
/* Squared, between two rows' cells. The context is a neighbourhood. */
static double row_distance(const void *context, const double *a, const double *b) {
    const neighbourhood *near = context;
    double sum = 0;
    for (size_t c = 0; c < near->rows->table->columns; c++) {
        double gap = (a[c] / 2 - b[c] / 2) * near->facts[c].gain;
        sum += isnan(gap)             ? 2 * (isnan(a[c]) != isnan(b[c]))
               : near->facts[c].sizes ? 2 * (a[c] != b[c])
                                      : gap * gap;
    }
    return sum;
}

size_t neighbours_of(const neighbourhood *near, size_t place, const double **found, size_t most) {
    const digest *all = near->rows;
    size_t first = place - min_size(place, REACH), own = near->order[place], count = 1;
    candidates among = {.rows = dense_of(all->values, all->rows, digest_width(all)),
                        .index = near->order + first,
                        .count = min_size(all->rows, place + REACH + 1) - first,
                        .distance = row_distance,
                        .context = near};
    double distances[2 * REACH + 1];
    found[0] = digest_row(all, own);
    for (int strangers = 0; strangers < 2 && count == 1; strangers++) {
        for (size_t i = 0; i < among.count; i++)
            distances[i] = strangers || digest_class(all, among.index[i]) == digest_class(all, own)
                               ? row_distance(near, found[0], digest_row(all, among.index[i]))
                               : INFINITY;
        count = take_neighbours(&among, distances, found, most);
    }
    return count;
}
