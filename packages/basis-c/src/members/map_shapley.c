/* A row in which few columns differ from the typical row gets its exact values, and any other gets
 * those of a few orders (shapley.h).
 *
 * A column joins without a new comparison with every unit. If it moves the point by δ from the
 * typical point v, then what a unit with weights w, or with landmark l, compares becomes
 *
 *     (b + w·v) + w·δ,    or    |l − v|² − 2(l − v)·δ + |δ|²,
 *
 * and δ is linear in the warped inputs. So a step costs little more than the units' curve.
 */
#include "members/map_shapley.h"

#include <string.h>

#include "base/random.h"
#include "members/shapley.h"

typedef struct walk {
    const member *part;
    const map_state *state;
    const feature_map *map;
    const kernels *cpu;
    size_t *owners; /* per input: its column */
    /* The typical row: its warped inputs, its point, its comparisons and its scores. */
    double *origin, *centre, *start, *typical_scores;
    /* Per input, each comparison's change per unit. For absolute distances, per axis, l − v. */
    dense rates;
    /* The row: its inputs less the typical ones, and the columns in which any is not 0. Each
     * column's first such input, and each input's next, are counted from 1. */
    double *changes;
    size_t *players, count, *heads, *next;
    /* The columns that have joined: δ, and the comparisons without |δ|². */
    double *moved, *sums;
    dense raw;
    /* The values of a patch's ramps: for the typical row, for the row, and for those joined. */
    double typical_ramps[MAX_RAMPS], own_ramps[MAX_RAMPS], *ramps;
} walk;

static void read_ramps(const window *within, const dataset *rows, size_t row, double *values) {
    for (size_t k = 0; k < within->count; k++)
        values[k] = ramp_value(within->ramps[k], dataset_input(rows, row, within->ramps[k].axis));
}

static void read_warped(const feature_map *map, const dataset *rows, size_t row, double *inputs) {
    dataset_inputs(rows, row, inputs);
    for (size_t j = 0; j < map->inputs && map->metric.warps; j++)
        inputs[j] = warp_value(map->metric.warps[j], inputs[j]);
}

static void find_rates(job *work, walk *w) {
    const feature_map *map = w->map;
    comparison kind = map->shape.compare;
    w->rates = dense_scratch(work, map->depth, map->units);
    for (size_t unit = 0; unit < map->units && job_ok(work); unit++) {
        const double *own = dense_row(map->table, unit);
        w->start[unit] = kind == COMPARE_AFFINE ? own[map->depth] : 0;
        for (size_t k = 0; k < map->depth; k++) {
            double gap = own[k] - w->centre[k];
            w->start[unit] += kind == COMPARE_AFFINE    ? own[k] * w->centre[k]
                              : kind == COMPARE_SQUARED ? gap * gap
                                                        : fabs(gap);
            dense_row(w->rates, k)[unit] = kind == COMPARE_AFFINE    ? own[k]
                                           : kind == COMPARE_SQUARED ? -2 * gap
                                                                     : gap;
        }
    }
    if (!map->metric.mixing.at || kind == COMPARE_ABSOLUTE)
        return;
    dense by_axis = w->rates;
    w->rates = dense_scratch(work, map->inputs, map->units);
    if (job_ok(work))
        w->cpu->multiply(as_is(map->metric.mixing), by_axis.at, by_axis.step, map->depth,
                         map->inputs, map->units, 1, w->rates.at, w->rates.step);
}

static walk walk_new(job *work, const member *part, const dataset *typical) {
    const map_state *state = part->state;
    const feature_map *map = state->map;
    size_t columns = typical->schema->columns;
    walk w = {.part = part,
              .state = state,
              .map = map,
              .cpu = kernels_f64(),
              .owners = scratch_new(work, map->inputs, 1, sizeof(size_t)),
              .origin = scratch_doubles(work, map->inputs, 1),
              .centre = scratch_doubles(work, map->depth, 1),
              .start = scratch_doubles(work, map->units, 1),
              .typical_scores = scratch_doubles(work, part->outputs, 1),
              .changes = scratch_doubles(work, map->inputs, 1),
              .players = scratch_new(work, columns, 1, sizeof(size_t)),
              .heads = scratch_new(work, columns, 1, sizeof(size_t)),
              .next = scratch_new(work, map->inputs, 1, sizeof(size_t)),
              .moved = scratch_doubles(work, map->depth, 1),
              .sums = scratch_doubles(work, map->units, 1),
              .ramps = scratch_doubles(work, MAX_RAMPS, 1),
              .raw = {scratch_doubles(work, map_step(map), 1), 1, map->width, map_step(map)}};
    if (!job_ok(work))
        return w;
    for (size_t j = 0; j < map->inputs; j++)
        w.owners[j] =
            state->axes.each ? state->axes.each[j].of.column : schema_column_of(typical->schema, j);
    dataset view = map_view(state, typical);
    read_warped(map, &view, 0, w.origin);
    read_ramps(&state->within, &view, 0, w.typical_ramps);
    metric_read_rows(work, &map->metric, &view, 0, 1, w.centre);
    part->kind->add_scores(work, part, typical, 0, dense_of(w.typical_scores, 1, part->outputs));
    find_rates(work, &w);
    return w;
}

static void find_players(walk *w, const dataset *rows, size_t row) {
    while (w->count)
        w->heads[w->players[--w->count]] = 0;
    read_warped(w->map, rows, row, w->changes);
    for (size_t j = 0; j < w->map->inputs; j++) {
        if ((w->changes[j] -= w->origin[j]) == 0)
            continue;
        size_t column = w->owners[j];
        if (!w->heads[column])
            w->players[w->count++] = column;
        w->next[j] = w->heads[column];
        w->heads[column] = j + 1;
    }
}

/* False if no mixture of the row and the typical one lies in the window. */
static bool reaches_window(walk *w, const dataset *rows, size_t row) {
    read_ramps(&w->state->within, rows, row, w->own_ramps);
    for (size_t k = 0; k < w->state->within.count; k++)
        if (w->own_ramps[k] == 0 && w->typical_ramps[k] == 0)
            return false;
    return true;
}

static void restart(const walk *w) {
    memcpy(w->ramps, w->typical_ramps, sizeof w->typical_ramps);
    memset(w->moved, 0, w->map->depth * sizeof *w->moved);
    memcpy(w->sums, w->start, w->map->units * sizeof *w->sums);
}

static void move_along(const walk *w, size_t axis, double change) {
    double from = w->moved[axis], to = w->moved[axis] += change, *restrict sums = w->sums;
    if (w->map->shape.compare != COMPARE_ABSOLUTE)
        return;
    const double *restrict gaps = dense_row(w->rates, axis);
    for (size_t unit = 0, units = w->map->units; unit < units; unit++)
        sums[unit] += fabs(gaps[unit] - to) - fabs(gaps[unit] - from);
}

static void join(const walk *w, size_t column) {
    dense mixing = w->map->metric.mixing;
    for (size_t k = 0; k < w->state->within.count; k++)
        if (w->owners[w->state->within.ramps[k].axis] == column)
            w->ramps[k] = w->own_ramps[k];
    for (size_t at = w->heads[column]; at; at = w->next[at - 1]) {
        size_t j = at - 1;
        if (!mixing.at)
            move_along(w, j, w->changes[j]);
        else if (w->map->shape.compare != COMPARE_ABSOLUTE)
            w->cpu->add_scaled(w->moved, w->changes[j], dense_row(mixing, j), mixing.cols);
        else
            for (size_t k = 0; k < mixing.cols; k++)
                move_along(w, k, w->changes[j] * dense_row(mixing, j)[k]);
        if (w->map->shape.compare != COMPARE_ABSOLUTE)
            w->cpu->add_scaled(w->sums, w->changes[j], dense_row(w->rates, j), w->map->units);
    }
}

static void score_map(job *work, const walk *w, double *scores) {
    const feature_map *map = w->map;
    double *restrict raw = w->raw.at;
    const double *restrict sums = w->sums;
    size_t units = map->units;
    if (map->shape.compare == COMPARE_AFFINE) {
        memcpy(raw, sums, units * sizeof *raw);
    } else {
        double square =
            map->shape.compare == COMPARE_SQUARED ? w->cpu->dot(w->moved, w->moved, map->depth) : 0;
        /* Rounding may take a distance just below 0. */
        for (size_t unit = 0; unit < units; unit++)
            raw[unit] = fabs(sums[unit] + square);
    }
    if (!w->cpu->apply(map->shape.curve, map->shape.gain, raw, units))
        map_reject_overflow(work);
    for (size_t k = 0; k < map->width - units; k++)
        raw[units + k] = w->centre[k] + w->moved[k];
    const readout *layer = &w->state->layer;
    for (size_t r = 0; r < w->part->outputs; r++)
        scores[r] =
            layer->intercepts[r] + w->cpu->dot(raw, dense_row(layer->raw_slopes, r), map->width);
}

static void score(job *work, const walk *w, double *scores) {
    double share = 1;
    for (size_t k = 0; k < w->state->within.count; k++)
        share *= w->ramps[k];
    if (share > 0)
        score_map(work, w, scores);
    for (size_t r = 0; r < w->part->outputs; r++)
        scores[r] = share > 0 ? share * scores[r] : 0;
}

/* In these two, `worth` has room for every set, and `own` is the row's scores. */
static void add_exact(job *work, const walk *w, const double *own, dense worth, dense out) {
    size_t all = ((size_t)1 << w->count) - 1;
    memcpy(worth.at, w->typical_scores, worth.cols * sizeof *own);
    memcpy(dense_row(worth, all), own, worth.cols * sizeof *own);
    for (size_t set = 1; set < all; set++) {
        restart(w);
        for (size_t p = 0; p < w->count; p++)
            if (set >> p & 1)
                join(w, w->players[p]);
        score(work, w, dense_row(worth, set));
    }
    shapley_add(worth, w->players, w->count, out);
}

static void add_by_permutations(job *work, const walk *w, const double *own, dense worth,
                                dense out) {
    size_t last = w->count - 1, orders = shapley_orders(w->count);
    random_stream stream = {0};
    for (size_t order = 0; order < orders; order++) {
        if (order % 2 == 0)
            random_shuffle(&stream, w->players, w->count, sizeof *w->players);
        restart(w);
        const double *before = w->typical_scores;
        for (size_t step = 0; step <= last; step++) {
            size_t column = w->players[order % 2 ? last - step : step];
            const double *after = step < last ? dense_row(worth, step % 2) : own;
            if (step < last) {
                join(w, column);
                score(work, w, dense_row(worth, step % 2));
            }
            for (size_t r = 0; r < out.cols; r++)
                dense_row(out, column)[r] += (after[r] - before[r]) / (double)orders;
            before = after;
        }
    }
}

void map_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                           const dataset *typical, dense contributions) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, count = contributions.rows / columns;
    dataset view = map_view(state, rows);
    dense own = dense_scratch(work, count, part->outputs);
    dense worth = dense_scratch(work, 1 << MAX_EXACT_PLAYERS, part->outputs);
    walk w = walk_new(work, part, typical);
    if (job_ok(work))
        part->kind->add_scores(work, part, rows, first, own);
    for (size_t i = 0; i < count && job_poll(work); i++) {
        if (!reaches_window(&w, &view, first + i))
            continue;
        find_players(&w, &view, first + i);
        (w.count <= MAX_EXACT_PLAYERS ? add_exact : add_by_permutations)(
            work, &w, dense_row(own, i), worth,
            dense_block(contributions, i * columns, 0, columns, part->outputs));
    }
    scratch_release(work, mark);
}
