/* Random edits, for the structures that no small step leads to. */
#include "symbolic/tree_search/moves.h"

static part_kind draw_function(lab *l, const arena *a) {
    return (part_kind)(PART_EXP + draw_below(l, a->operators == ANY_OPERATOR ? 6 : 5));
}

/* Replaces a sum v, or some of its terms, by a function that is nearly v over v's range. */
static void bend_sum(lab *l, const arena *a, sketch *s, int sum) {
    if (!evaluate_tile(l, a->rows, s, 0))
        return;
    int n = a->rows->tile, count = s->count, term = sketch_add(s, sum, PART_TERM, 1);
    part_kind kind = draw_chance(l, 0.25) ? PART_POWER : draw_function(l, a);
    int factor = sketch_add(s, term, kind, 1);
    double v[SAMPLE_TILE] = {0}, mean = 0, reach = 1e-9, share = draw_chance(l, 0.6) ? 1 : 0.5;
    for (int i = sum + 1; i < count; i++)
        if (s->parts[i].parent == sum && !is_leaf(s, i) && draw_chance(l, share)) {
            l->math->add_scaled(v, s->parts[i].value, l->value[i], (size_t)n);
            s->parts[i].parent = factor;
        }
    for (int i = 0; i < n; i++)
        mean += v[i] / n;
    for (int i = 0; i < n; i++)
        reach = fmax(reach, fabs(v[i] - mean));
    /* The function's argument at the mean, and its value and slope there. */
    double centre = kind == PART_LOG || kind == PART_POWER || kind == PART_ABS, at_centre = centre;
    double slope = 1, rate = (draw_chance(l, 0.5) ? 1 : -1) / reach;
    rate *= kind == PART_LOG ? 0.6 : kind == PART_POWER ? 0.8 : 1.5;
    if (kind == PART_POWER)
        slope = s->parts[factor].value = draw_chance(l, 0.6) ? 2 : -1;
    else if (kind == PART_COS)
        centre = -PI / 2;
    else if (kind != PART_ABS)
        at_centre = kind == PART_EXP;
    for (int i = sum + 1; i < count; i++)
        if (s->parts[i].parent == factor)
            s->parts[i].value *= rate;
    s->parts[term].value = 1 / (slope * rate);
    sketch_add(s, factor, PART_TERM, centre - rate * mean);
    sketch_add(s, sum, PART_TERM, mean - at_centre / (slope * rate));
}

/* The reverse: a factor becomes the line or parabola that best fits it as a function of its sum. A
 * fit that drifts towards such a limit would never reach it. */
static void straighten(lab *l, const arena *a, sketch *s, int index) {
    if (!evaluate_tile(l, a->rows, s, 0))
        return;
    int n = a->rows->tile, size = 2 + draw_chance(l, 0.4);
    double mean = 0, powers[4][SAMPLE_TILE], c[3];
    for (int i = 0; i < n; i++)
        mean += l->inner[index][i] / n;
    for (int i = 0; i < n; i++) {
        powers[0][i] = 1;
        powers[1][i] = l->inner[index][i] - mean;
        powers[2][i] = powers[1][i] * powers[1][i];
    }
    const double *columns[] = {powers[0], powers[1], powers[2]};
    least_squares(l, columns, size, l->value[index], n, c);
    double vertex = size == 3 ? c[1] / (2 * c[2]) : 0;
    int outer = sketch_add(s, s->parts[index].parent, PART_POWER, 1);
    sketch_add(s, outer, PART_TERM, c[0] - vertex * c[1] / 2);
    s->parts[index] =
        (part){size - 1, PART_POWER, .parent = sketch_add(s, outer, PART_TERM, c[size - 1])};
    sketch_add(s, index, PART_TERM, vertex - mean);
}

/* m^p with a small p stands for 1 + p·log m. */
static void take_logarithm(sketch *s, int term) {
    int sum = sketch_add(s, term, PART_POWER, 1);
    sketch_add(s, sum, PART_TERM, 1);
    int logarithm = sketch_add(s, sketch_add(s, sum, PART_TERM, 1), PART_LOG, 1);
    int argument = sketch_add(s, logarithm, PART_TERM, 1);
    EACH_CHILD(child, s, term)
        if (s->parts[child].loose)
            s->parts[child].parent = argument;
}

/* x^p becomes (x + c)^p. */
static void shift_column(lab *l, sketch *s, int index) {
    part column = s->parts[index];
    int factor = sketch_add(s, column.parent, PART_POWER, column.value);
    s->parts[factor].loose = column.loose;
    s->parts[index] = (part){1, PART_COLUMN, .column = column.column};
    s->parts[index].parent = sketch_add(s, factor, PART_TERM, 1);
    sketch_add(s, factor, PART_TERM, 0.03 * random_normal(&l->stream));
}

static void change_factor(lab *l, const arena *a, sketch *s, int index) {
    static const double POWERS[] = {1, -1, 2, -2, 0.5, -0.5, 1.5, -1.5};
    part *p = &s->parts[index];
    bool arithmetic = a->operators == ONLY_ARITHMETIC;
    if (!arithmetic && p->kind == PART_POWER && draw_chance(l, 0.4)) {
        p->loose = true;
    } else if (arithmetic || draw_chance(l, 0.4)) {
        *p = (part){POWERS[draw_below(l, arithmetic ? 4 : 8)], PART_POWER, .parent = p->parent};
    } else {
        *p = (part){1, draw_function(l, a), .parent = p->parent};
    }
}

static void change_column(lab *l, sketch *s, int term, int index) {
    const table_facts *facts = &l->data->facts;
    int column = draw_below(l, facts->count);
    double step = set_has(facts->positive, column) && draw_chance(l, 0.5) ? -1 : 1;
    if (index < 0 || draw_chance(l, 0.4))
        sketch_add_column(s, term, column, step);
    else if (draw_chance(l, 0.5))
        s->parts[index].value -= copysign(1, s->parts[index].value);
    else
        s->parts[index] = (part){step, PART_COLUMN, s->parts[index].parent, .column = column};
}

static void refit(lab *l, const arena *a, sketch *s) {
    sketch_add(s, 0, PART_TERM, a->rows == &l->data->scout && draw_chance(l, 0.7) ? 0 : 1e-9);
    sketch_simplify(s, l->data->facts.positive);
    fit_coefficients(l, a->rows, s);
}

void move_drop(lab *l, const arena *a, sketch *s) {
    int index = draw_part(l, s, draw_chance(l, 0.6) ? PART_TERM : PART_POWER);
    if (index > 0)
        s->parts[index].kind = PART_GONE;
    refit(l, a, s);
}

void move_mutate(lab *l, const arena *a, sketch *s, const sketch *donor) {
    int term = draw_part(l, s, PART_TERM), factor = draw_part(l, s, PART_POWER);
    int column = draw_part(l, s, PART_COLUMN), gift = draw_part(l, donor, PART_TERM);
    int choice = draw_below(l, 24);
    motif m = draw_motif(l, s, donor);
    if (term < 0 || choice < 2) {
        times_profile(l, a, s, sketch_add(s, 0, PART_TERM, 1), &m);
    } else if (choice < 5 && a->operators != ONLY_ARITHMETIC) {
        bend_sum(l, a, s, factor < 0 || draw_chance(l, 0.5) ? 0 : factor);
    } else if (choice < 7 && factor > 0) {
        change_factor(l, a, s, factor);
    } else if (choice < 9) {
        change_column(l, s, term, column);
    } else if (choice < 10 && column > 0) {
        shift_column(l, s, column);
    } else if (choice < 11 && gift > 0) {
        sketch_graft(s, 0, donor, gift);
    } else if (choice < 13 && factor > 0) {
        /* Another term shares a factor, or the factor makes way for a new one. */
        if (choice == 11 && s->parts[factor].parent != term) {
            sketch_graft(s, term, s, factor);
        } else {
            s->parts[factor].kind = PART_GONE;
            times_profile(l, a, s, s->parts[factor].parent, &m);
        }
    } else if (choice < 16 && factor > 0) {
        straighten(l, a, s, factor);
    } else if (choice < 17 && column > 0 && s->parts[column].loose) {
        take_logarithm(s, s->parts[column].parent);
    } else {
        times_profile(l, a, s, term, &m);
    }
    refit(l, a, s);
}
