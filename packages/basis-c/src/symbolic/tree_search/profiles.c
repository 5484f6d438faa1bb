/* Many laws are a monomial times a familiar function of another monomial. The second one shows in
 * any decent approximation, so it is borrowed from there and the functions are tried in turn. */
#include "symbolic/tree_search/moves.h"

typedef enum argument_form {
    PLAIN,    /* f(c·u) */
    SHIFTED,  /* f(c·u + d) */
    MIRRORED, /* f(c·u) + f(−c·u) */
} argument_form;

/* (offset + f)^power, where PART_TERM stands for the identity. */
typedef struct profile {
    part_kind function;
    double offset, power;
    argument_form form;
} profile;

enum { ARITHMETIC_PROFILES = 5 };

static const profile PROFILES[] = {
    {PART_TERM, 1, 1, PLAIN},    {PART_TERM, 1, -1, PLAIN},   {PART_TERM, 1, -1, PLAIN},
    {PART_TERM, 1, 2, PLAIN},    {PART_TERM, 1, -2, PLAIN},   {PART_TERM, 1, 0.5, PLAIN},
    {PART_TERM, 1, -0.5, PLAIN}, {PART_TERM, 1, -1.5, PLAIN}, {PART_POWER, -1, 1, SHIFTED},
    {PART_EXP, 0, 1, PLAIN},     {PART_EXP, -1, 1, PLAIN},    {PART_EXP, -1, -1, PLAIN},
    {PART_EXP, -1, 2, PLAIN},    {PART_EXP, 1, -1, PLAIN},    {PART_EXP, 1, 1, PLAIN},
    {PART_EXP, 0, 1, MIRRORED},  {PART_EXP, 0, -1, MIRRORED}, {PART_LOG, 0, 1, PLAIN},
    {PART_LOG, 0, -1, PLAIN},    {PART_LOG, 0, 1, SHIFTED},   {PART_TANH, 0, 1, PLAIN},
    {PART_TANH, 0, 1, SHIFTED},  {PART_TANH, 0, 0.5, PLAIN},  {PART_SIN, 0, 1, PLAIN},
    {PART_SIN, 0, 1, SHIFTED},   {PART_COS, 0, 1, PLAIN},     {PART_SIN, 0, 2, PLAIN},
    {PART_SIN, 0, -1, PLAIN},    {PART_COS, 1, 1, PLAIN},     {PART_COS, 2, -1, PLAIN}};

static void add_exponents(const sketch *s, int term, double sign, motif *m) {
    EACH_CHILD(child, s, term)
        if (s->parts[child].kind == PART_COLUMN)
            m->exponents[s->parts[child].column] += sign * s->parts[child].value;
}

/* A function's argument, or the ratio of two terms of one sum, in small whole exponents. */
static bool borrow_motif(lab *l, const sketch *s, motif *m) {
    int column = draw_part(l, s, PART_COLUMN);
    /* An outermost monomial on its own is a prefactor, not an argument. */
    for (int retry = 0;
         retry < 4 && column > 0 && s->parts[column].parent == 1 && has_one_child(s, 0); retry++)
        column = draw_part(l, s, PART_COLUMN);
    if (column < 0)
        return false;
    int term = s->parts[column].parent, sum = s->parts[term].parent, seen = 0, other = -1;
    add_exponents(s, term, 1, m);
    EACH_CHILD(sibling, s, sum)
        if (sibling != term && draw_below(l, ++seen) == 0)
            other = sibling;
    if (other > 0 && s->parts[sum].kind == PART_POWER)
        add_exponents(s, other, -1, m);
    double largest = 0, unit = INFINITY;
    for (int j = 0; j < MAX_COLUMNS; j++)
        largest = fmax(largest, fabs(m->exponents[j]));
    for (int j = 0; j < MAX_COLUMNS; j++)
        if (fabs(m->exponents[j]) > 0.3 * largest)
            unit = fmin(unit, fabs(m->exponents[j]));
    for (int j = 0; j < MAX_COLUMNS; j++)
        m->exponents[j] = round(m->exponents[j] / unit);
    return largest > 0;
}

motif draw_motif(lab *l, const sketch *s, const sketch *donor) {
    const table_facts *facts = &l->data->facts;
    motif m = {{0}};
    int style = draw_below(l, 10);
    if (style < 7 && borrow_motif(l, style < 2 ? s : donor, &m))
        return m;
    column_set used = sketch_columns(s);
    for (int left = 1 + draw_below(l, 1 + draw_below(l, 4)); left > 0; left--) {
        int column = draw_below(l, facts->count);
        for (int retry = 0; retry < 3 && !set_has(used, column); retry++)
            column = draw_below(l, facts->count);
        m.exponents[column] = draw_chance(l, 0.6) || !set_has(facts->positive, column) ? 1 : -1;
    }
    return m;
}

static void add_argument(lab *l, sketch *s, int sum, double coefficient, const motif *m,
                         double power) {
    int term = sketch_add(s, sum, PART_TERM, coefficient);
    for (int j = 0; j < l->data->facts.count; j++)
        if (m->exponents[j] != 0)
            sketch_add_column(s, term, j, power * m->exponents[j]);
}

/* The motif's inverse or square may be the true argument; most divisors are positive. */
static double draw_motif_power(lab *l, const motif *m) {
    double sign = draw_chance(l, 0.6) ? 1 : -1;
    for (int j = 0; j < l->data->facts.count; j++)
        if (m->exponents[j] != 0 && !set_has(l->data->facts.positive, j))
            sign = copysign(1, m->exponents[j]);
    return draw_chance(l, 0.25) ? 2 * sign : sign;
}

void times_profile(lab *l, const arena *a, sketch *s, int term, const motif *m) {
    int choices = a->operators == ONLY_ARITHMETIC ? ARITHMETIC_PROFILES
                                                  : (int)(sizeof PROFILES / sizeof *PROFILES);
    profile shape = PROFILES[draw_below(l, choices)];
    double size = draw_log_uniform(l, 0.3, 3), power = draw_motif_power(l, m);
    bool needs_positive = shape.function == PART_LOG || shape.function == PART_POWER;
    if (shape.function == PART_EXP && draw_chance(l, 0.5))
        size = -size;
    else if ((shape.function == PART_TERM || (needs_positive && shape.form == SHIFTED)) &&
             draw_chance(l, 0.4))
        size *= -0.15;
    else if (shape.function == PART_LOG && shape.power < 0)
        size *= 10;

    int outer = sketch_add(s, term, PART_POWER, shape.power);
    sketch_add(s, outer, PART_TERM, shape.offset);
    for (int side = 0; side <= (shape.form == MIRRORED); side++) {
        int sum = outer;
        if (shape.function != PART_TERM)
            sum = sketch_add(s, sketch_add(s, outer, PART_TERM, 1), shape.function,
                             shape.function == PART_POWER ? -0.5 : 1);
        s->parts[sum].loose = shape.function == PART_POWER;
        add_argument(l, s, sum, side ? -size : size, m, power);
        if (shape.form == SHIFTED)
            sketch_add(s, sum, PART_TERM, needs_positive ? 1 : random_normal(&l->stream));
    }
}

void move_profile(lab *l, const arena *a, sketch *s, int term, const motif *m) {
    const table_facts *facts = &l->data->facts;
    /* The term's own exponents must make up for the trend of the new factor. */
    for (int j = 0; j < facts->count && a->operators != ONLY_ARITHMETIC; j++)
        if (m->exponents[j] != 0 && set_has(facts->positive, j))
            s->parts[sketch_add_column(s, term, j, 1e-6)].loose = true;
    times_profile(l, a, s, term, m);
    sketch_simplify(s, facts->positive);
    fit_coefficients(l, a->rows, s);
}
