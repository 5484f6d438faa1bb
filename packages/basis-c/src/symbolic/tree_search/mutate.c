/* Random edits, for the structures that no small step leads to. */
#include "symbolic/tree_search/moves.h"
#include "symbolic/tree_search/odds.h"

/* How far a bent sum's argument moves from its centre. That of a logarithm or a power stays
 * positive, and any other bends visibly. */
static const double LOG_REACH = 0.6, POWER_REACH = 0.8, CURVE_REACH = 1.5;
/* The spread of a column's first shift, which leaves its power nearly as it was. */
static const double FIRST_SHIFT = 0.03;
/* In the search's units, a change that no fit could notice. */
static const double NEGLIGIBLE = 1e-9;

/* PART_POWER if no function is allowed. */
static part_kind draw_function(evaluator *ev) {
    part_kind chosen = PART_POWER;
    int seen = 0;
    for (part_kind kind = PART_EXP; kind <= PART_ABS; kind++)
        if (allows_part(&ev->data->facts, kind, 1) && draw_below(ev, ++seen) == 0)
            chosen = kind;
    return chosen;
}

/* Replaces a sum v, or some of its terms, by a function that is nearly v over v's range. */
static void bend_sum(evaluator *ev, const fitness *rule, expression *s, int sum) {
    if (!evaluate_tile(ev, rule->rows, s, 0))
        return;
    int n = rule->rows->tile, count = s->count, term = expression_add(s, sum, PART_TERM, 1);
    part_kind kind = draw_coin(ev) ? PART_POWER : draw_function(ev);
    int factor = expression_add(s, term, kind, 1);
    double v[SAMPLE_TILE] = {0}, mean = 0, reach = NEGLIGIBLE, share = draw_coin(ev) ? 1 : 0.5;
    for (int i = sum + 1; i < count; i++)
        if (s->parts[i].parent == sum && !is_leaf(s, i) && draw_chance(ev, share)) {
            ev->math->add_scaled(v, s->parts[i].value, ev->value[i], (size_t)n);
            s->parts[i].parent = factor;
        }
    for (int i = 0; i < n; i++)
        mean += v[i] / n;
    for (int i = 0; i < n; i++)
        reach = fmax(reach, fabs(v[i] - mean));
    /* The function's argument at the mean, and its value and slope there. */
    double centre = kind == PART_LOG || kind == PART_POWER || kind == PART_ABS, at_centre = centre;
    double slope = 1, rate = (draw_coin(ev) ? 1 : -1) / reach;
    rate *= kind == PART_LOG ? LOG_REACH : kind == PART_POWER ? POWER_REACH : CURVE_REACH;
    if (kind == PART_POWER)
        slope = s->parts[factor].value = draw_coin(ev) ? 2 : -1;
    else if (kind == PART_COS)
        centre = -PI / 2;
    else if (kind != PART_ABS)
        at_centre = kind == PART_EXP;
    for (int i = sum + 1; i < count; i++)
        if (s->parts[i].parent == factor)
            s->parts[i].value *= rate;
    s->parts[term].value = 1 / (slope * rate);
    expression_add(s, factor, PART_TERM, centre - rate * mean);
    expression_add(s, sum, PART_TERM, mean - at_centre / (slope * rate));
}

/* The reverse: a factor becomes the line or parabola that best fits it as a function of its sum. A
 * fit that drifts towards such a limit would never reach it. */
static void straighten(evaluator *ev, const fitness *rule, expression *s, int index) {
    if (!evaluate_tile(ev, rule->rows, s, 0))
        return;
    int n = rule->rows->tile, size = 2 + draw_coin(ev);
    double mean = 0, powers[3][SAMPLE_TILE], c[3];
    for (int i = 0; i < n; i++)
        mean += ev->inner[index][i] / n;
    for (int i = 0; i < n; i++) {
        powers[0][i] = 1;
        powers[1][i] = ev->inner[index][i] - mean;
        powers[2][i] = powers[1][i] * powers[1][i];
    }
    const double *columns[] = {powers[0], powers[1], powers[2]};
    least_squares(ev, columns, size, ev->value[index], n, c);
    double vertex = size == 3 ? c[1] / (2 * c[2]) : 0;
    int outer = expression_add(s, s->parts[index].parent, PART_POWER, 1);
    expression_add(s, outer, PART_TERM, c[0] - vertex * c[1] / 2);
    s->parts[index] =
        (part){size - 1, PART_POWER, .parent = expression_add(s, outer, PART_TERM, c[size - 1])};
    expression_add(s, index, PART_TERM, vertex - mean);
}

/* x^p becomes (x + c)^p. */
static void shift_column(evaluator *ev, expression *s, int index) {
    part column = s->parts[index];
    int factor = expression_add(s, column.parent, PART_POWER, column.value);
    s->parts[factor].loose = column.loose;
    s->parts[index] = (part){1, PART_COLUMN, .column = column.column};
    s->parts[index].parent = expression_add(s, factor, PART_TERM, 1);
    expression_add(s, factor, PART_TERM, FIRST_SHIFT * random_normal(&ev->stream));
}

static void change_factor(evaluator *ev, expression *s, int index) {
    static const double POWERS[] = {1, -1, 2, -2, 0.5, -0.5, 1.5, -1.5};
    const table_facts *facts = &ev->data->facts;
    part *p = &s->parts[index];
    if (allows_any_power(facts) && p->kind == PART_POWER && draw_coin(ev)) {
        p->loose = true;
        return;
    }
    *p = (part){1, draw_coin(ev) ? PART_POWER : draw_function(ev), .parent = p->parent};
    if (p->kind == PART_POWER)
        do
            p->value = DRAW_FROM(ev, POWERS);
        while (!allows_part(facts, PART_POWER, p->value));
}

static void change_column(evaluator *ev, expression *s, int term, int index) {
    const table_facts *facts = &ev->data->facts;
    int column = draw_below(ev, facts->count);
    double step = set_has(facts->positive, column) && draw_coin(ev) ? -1 : 1;
    if (index < 0 || draw_coin(ev))
        expression_add_column(s, term, column, step);
    else if (draw_coin(ev))
        s->parts[index].value -= copysign(1, s->parts[index].value);
    else
        s->parts[index] = (part){step, PART_COLUMN, s->parts[index].parent, .column = column};
}

static void refit(evaluator *ev, const fitness *rule, expression *s) {
    expression_add(s, 0, PART_TERM,
                   rule->rows->scouting && draw_coin(ev) ? 0 : NEGLIGIBLE * rule->rows->small);
    expression_simplify(s, ev->data->facts.positive);
    fit_coefficients(ev, rule->rows, s);
}

void move_drop(evaluator *ev, const fitness *rule, expression *s) {
    int index = draw_part(ev, s, draw_coin(ev) ? PART_TERM : PART_POWER);
    if (index > 0)
        s->parts[index].kind = PART_GONE;
    refit(ev, rule, s);
}

void move_mutate(evaluator *ev, const fitness *rule, expression *s, const expression *donor) {
    int term = draw_part(ev, s, PART_TERM), factor = draw_part(ev, s, PART_POWER);
    int column = draw_part(ev, s, PART_COLUMN), gift = draw_part(ev, donor, PART_TERM);
    int edit = draw_by_odds(ev, EDIT_ODDS, EDIT_KINDS);
    power_product m = draw_power_product(ev, s, donor);
    if (draw_chance(ev, EDIT_SCANS) && allows_part(&ev->data->facts, PART_SIN, 1)) {
        move_wave(ev, rule, s, &m);
        return;
    }
    if (term < 0 || edit == EDIT_NEW_TERM) {
        times_profile(ev, s, expression_add(s, 0, PART_TERM, 1), &m);
    } else if (edit <= EDIT_BEND) {
        bend_sum(ev, rule, s, factor < 0 || draw_coin(ev) ? 0 : factor);
    } else if (edit <= EDIT_FACTOR && factor > 0) {
        change_factor(ev, s, factor);
    } else if (edit <= EDIT_COLUMN) {
        change_column(ev, s, term, column);
    } else if (edit <= EDIT_SHIFT && column > 0) {
        shift_column(ev, s, column);
    } else if (edit <= EDIT_GRAFT && gift > 0) {
        expression_graft(s, 0, donor, gift);
    } else if (edit <= EDIT_REPLACE_FACTOR && factor > 0) {
        if (edit == EDIT_SHARE_FACTOR && s->parts[factor].parent != term) {
            expression_graft(s, term, s, factor);
        } else {
            s->parts[factor].kind = PART_GONE;
            times_profile(ev, s, s->parts[factor].parent, &m);
        }
    } else if (edit <= EDIT_STRAIGHTEN && factor > 0) {
        straighten(ev, rule, s, factor);
    } else {
        times_profile(ev, s, term, &m);
    }
    refit(ev, rule, s);
}
