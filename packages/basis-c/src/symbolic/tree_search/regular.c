/* Refuses formulas that would misbehave on new rows. */
#include "symbolic/tree_search/evaluator.h"

/* In the search's units, where a square of it is still finite. */
static const double LARGEST_VALUE = 1e140;
/* A formula whose errors are a smaller share of a constant's is taken for a law with some noise. */
static const double PRECISE_ERROR = 0.1;
/* How far beyond the targets' range a probe's prediction may lie, in widths of that range. */
static const double OVERSHOOT = 2;
/* The same at the edges, to be divided by that share: the rougher the fit, the less its steepness
 * is to be believed. */
static const double EDGE_OVERSHOOT = 0.25;
/* The last step towards an edge over the first: 2.5 for 1/x as x halves, and 1 for a line.
 * A large value that does not accelerate is allowed, since columns that nearly cancel give those.
 */
static const double ACCELERATION = 1.5;
/* Leaves a constant target room for rounding. */
static const double LEAST_ROOM = 1e-9;

typedef struct value_range {
    double low, high;
} value_range;

static void widen(value_range *range, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        range->low = values[i] < range->low ? values[i] : range->low;
        range->high = values[i] <= range->high ? range->high : values[i];
    }
}

/* The range of every factor's sum, and of every term. */
static bool find_ranges(evaluator *ev, const sample *rows, const expression *s,
                        value_range *ranges) {
    for (int first = 0; first < rows->stride; first += rows->tile) {
        if (!evaluate_tile(ev, rows, s, first))
            return false;
        for (int i = 0; i < s->count; i++)
            if (s->parts[i].kind != PART_COLUMN)
                widen(&ranges[i], is_factor(&s->parts[i]) ? ev->inner[i] : ev->value[i],
                      rows->tile);
        ev->spent += s->count * rows->tile;
    }
    return true;
}

static bool is_singular(const part *p, value_range range) {
    bool needs_nonzero = p->kind == PART_LOG || (p->kind != PART_TERM && p->value < 0);
    return needs_nonzero && fmax(range.low, -range.high) < 1 / LARGEST_VALUE;
}

static bool has_singularity(const expression *s, const value_range *ranges) {
    for (int i = 1; i < s->count; i++)
        if (is_singular(&s->parts[i], ranges[i]))
            return true;
    return false;
}

/* How much of the formula's value at a row of the current tile comes through this factor. */
static double share_through(const evaluator *ev, const expression *s, int factor, int row) {
    double share = 1;
    while (factor > 0) {
        int term = s->parts[factor].parent;
        factor = s->parts[term].parent;
        share *= fabs(s->parts[term].value * ev->value[term][row] / ev->inner[factor][row]);
    }
    return share;
}

/* A true pole makes most of the value at the row nearest to it. One that does not is only there to
 * absorb that row's error. */
static bool pole_shows(evaluator *ev, const sample *rows, const expression *s, int factor) {
    double nearest = INFINITY, share = 0;
    for (int first = 0; first < rows->stride && evaluate_tile(ev, rows, s, first);
         first += rows->tile)
        for (int row = 0; row < rows->tile; row++)
            if (fabs(ev->inner[factor][row]) < nearest) {
                nearest = fabs(ev->inner[factor][row]);
                share = share_through(ev, s, factor, row);
            }
    ev->spent += s->count * rows->stride;
    return share > 0.5;
}

static bool all_poles_show(evaluator *ev, const sample *rows, const expression *s,
                           const value_range *ranges) {
    for (int i = 1; i < s->count; i++)
        if (s->parts[i].kind == PART_POWER && is_singular(&s->parts[i], ranges[i]) &&
            !pole_shows(ev, rows, s, i))
            return false;
    return true;
}

static bool stays_moderate(const expression *s, const value_range *ranges) {
    for (int i = 0; i < s->count; i++)
        if (!(fmax(-ranges[i].low, ranges[i].high) < LARGEST_VALUE) ||
            (s->parts[i].kind == PART_EXP && ranges[i].high > log(LARGEST_VALUE)))
            return false;
    return true;
}

/* The targets' range, widened on each side by that many of its widths. */
static value_range around_targets(const table_facts *facts, double overshoot) {
    double width = facts->target.high - facts->target.low;
    double room = isinf(overshoot) ? INFINITY : overshoot * width + LEAST_ROOM;
    return (value_range){facts->target.low - room, facts->target.high + room};
}

static bool is_within(value_range range, double value) {
    return value >= range.low && value <= range.high;
}

/* Whether the formula is regular up to these rows. Leaves the range of its values there first. */
static bool is_regular_at(evaluator *ev, const sample *rows, const expression *s,
                          value_range *ranges) {
    ranges[0] = (value_range){INFINITY, -INFINITY};
    return find_ranges(ev, rows, s, ranges) && stays_moderate(s, ranges) &&
           !has_singularity(s, ranges);
}

/* Whether it leaves that range at an edge, and ever faster. A steady slope may be steep there, as
 * it is wherever columns that move together nearly cancel. */
static bool runs_away(evaluator *ev, const expression *s, value_range allowed) {
    const sample *edges = &ev->data->edges;
    for (int first = 0; first < edges->stride; first += edges->tile) {
        const double *values = evaluate_tile(ev, edges, s, first);
        for (int i = 0; values && i < edges->tile; i += EDGE_POINTS) {
            const double *start = values + i, *end = start + EDGE_POINTS - 1;
            if (!is_within(allowed, *end) &&
                fabs(*end - end[-1]) > ACCELERATION * fabs(start[1] - *start))
                return true;
        }
    }
    return false;
}

bool is_regular(evaluator *ev, const sample *rows, const expression *s) {
    const table_facts *facts = &ev->data->facts;
    value_range ranges[MAX_PARTS];
    for (int i = 0; i < s->count; i++) {
        const column_facts *column = &facts->columns[s->parts[i].column];
        ranges[i] = s->parts[i].kind == PART_COLUMN ? (value_range){column->low, column->high}
                                                    : (value_range){INFINITY, -INFINITY};
    }
    if (!find_ranges(ev, rows, s, ranges) || !stays_moderate(s, ranges))
        return false;
    bool logistic = rows->loss == SYM_LOSS_LOGLOSS;
    double error = logistic ? 1 : exp(misfit(rows->loss, s->loss) / 2);
    if (is_exact(rows->loss, s->loss))
        return true;
    /* A precise fit of a long tail has shown that the target has poles, or grows steeply. */
    if (facts->long_tailed && error < PRECISE_ERROR)
        return all_poles_show(ev, rows, s, ranges);
    value_range allowed = around_targets(facts, logistic ? INFINITY : OVERSHOOT);
    if (!is_regular_at(ev, &ev->data->probes, s, ranges) || !is_within(allowed, ranges[0].low) ||
        !is_within(allowed, ranges[0].high))
        return false;
    if (error < PRECISE_ERROR || s->count <= 2)
        return true;
    return is_regular_at(ev, &ev->data->edges, s, ranges) &&
           (logistic || facts->long_tailed ||
            !runs_away(ev, s, around_targets(facts, EDGE_OVERSHOOT / fmin(error, 1))));
}
