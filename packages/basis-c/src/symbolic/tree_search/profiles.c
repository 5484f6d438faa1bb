/* Many laws are a monomial times a familiar function of another monomial. The second one shows in
 * any decent approximation, so it is borrowed from there and the functions are tried in turn. */
#include "symbolic/tree_search/moves.h"
#include "symbolic/tree_search/odds.h"

/* Columns are near 1, so an argument of this size bends a function. A falling one is smaller, and a
 * divisor's logarithm larger, so that the start has no pole. */
static const double LEAST_SIZE = 0.3, LARGEST_SIZE = 3, FALLING_FACTOR = -0.15, LOG_FACTOR = 10;
/* A borrowed exponent below this share of the largest is taken for noise. */
static const double LEAST_EXPONENT_SHARE = 0.3;

/* Draws for a column that suits, and the columns of a random power product. */
enum { RETRIES = 4, MOST_COLUMNS = 4 };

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

/* Any composition can be drawn, and the simpler ones more often. */
static profile draw_profile(evaluator *ev) {
    static const part_kind FUNCTIONS[] = {PART_TERM, PART_TERM, PART_TERM, PART_EXP,
                                          PART_EXP,  PART_EXP,  PART_LOG,  PART_POWER,
                                          PART_TANH, PART_SIN,  PART_COS};
    static const double POWERS[] = {1, 1, 1, 1, -1, -1, -1, 2, -2, 0.5, -0.5};
    profile shape = {.function = DRAW_FROM(ev, FUNCTIONS), .form = PLAIN};
    shape.power = DRAW_FROM(ev, POWERS);
    /* Without an offset, a power of a monomial is only another monomial. */
    bool algebraic = shape.function == PART_TERM || shape.function == PART_POWER;
    if (algebraic || draw_coin(ev))
        shape.offset = shape.function == PART_TERM || draw_coin(ev) ? 1 : -1;
    /* A shift of an exponential's argument is only a factor. */
    if (shape.function == PART_POWER || (!algebraic && shape.function != PART_EXP && draw_coin(ev)))
        shape.form = SHIFTED;
    else if (shape.function == PART_EXP && shape.offset == 0 && draw_coin(ev))
        shape.form = MIRRORED;
    return shape;
}

static void add_exponents(const expression *s, int term, double sign, power_product *m) {
    EACH_CHILD(child, s, term)
        if (s->parts[child].kind == PART_COLUMN)
            m->exponents[s->parts[child].column] += sign * s->parts[child].value;
}

/* A function's argument, or the ratio of two terms of one sum, in small whole exponents. */
static bool borrow_power_product(evaluator *ev, const expression *s, power_product *m) {
    int column = draw_part(ev, s, PART_COLUMN);
    /* An outermost monomial on its own is a prefactor, not an argument. */
    for (int retry = 0;
         retry < RETRIES && column > 0 && s->parts[column].parent == 1 && has_one_child(s, 0);
         retry++)
        column = draw_part(ev, s, PART_COLUMN);
    if (column < 0)
        return false;
    int term = s->parts[column].parent, sum = s->parts[term].parent, seen = 0, other = -1;
    add_exponents(s, term, 1, m);
    EACH_CHILD(sibling, s, sum)
        if (sibling != term && draw_below(ev, ++seen) == 0)
            other = sibling;
    if (other > 0 && s->parts[sum].kind == PART_POWER)
        add_exponents(s, other, -1, m);
    double largest = 0, unit = INFINITY;
    for (int j = 0; j < MAX_COLUMNS; j++)
        largest = fmax(largest, fabs(m->exponents[j]));
    for (int j = 0; j < MAX_COLUMNS; j++)
        if (fabs(m->exponents[j]) > LEAST_EXPONENT_SHARE * largest)
            unit = fmin(unit, fabs(m->exponents[j]));
    for (int j = 0; j < MAX_COLUMNS; j++)
        m->exponents[j] = round(m->exponents[j] / unit);
    return largest > 0;
}

power_product draw_power_product(evaluator *ev, const expression *s, const expression *donor) {
    const table_facts *facts = &ev->data->facts;
    power_product m = {{0}};
    if (draw_chance(ev, ARGUMENT_BORROWED) &&
        borrow_power_product(ev, draw_chance(ev, BORROWED_FROM_DONOR) ? donor : s, &m))
        return m;
    column_set used = expression_columns(s);
    for (int left = 1 + draw_below(ev, 1 + draw_below(ev, MOST_COLUMNS)); left > 0; left--) {
        int column = draw_below(ev, facts->count);
        for (int retry = 0; retry < RETRIES && !set_has(used, column); retry++)
            column = draw_below(ev, facts->count);
        m.exponents[column] = draw_coin(ev) || !set_has(facts->positive, column) ? 1 : -1;
    }
    return m;
}

void add_power_product(evaluator *ev, expression *s, int sum, double coefficient,
                       const power_product *m, double power) {
    int term = expression_add(s, sum, PART_TERM, coefficient);
    for (int j = 0; j < ev->data->facts.count; j++)
        if (m->exponents[j] != 0)
            expression_add_column(s, term, j, power * m->exponents[j]);
}

/* The power product's inverse or square may be the true argument. Only positive columns divide. */
static double draw_argument_power(evaluator *ev, const power_product *m) {
    double sign = draw_coin(ev) ? 1 : -1;
    for (int j = 0; j < ev->data->facts.count; j++)
        if (m->exponents[j] != 0 && !set_has(ev->data->facts.positive, j))
            sign = copysign(1, m->exponents[j]);
    return draw_coin(ev) ? 2 * sign : sign;
}

static bool allows_profile(const table_facts *facts, profile shape) {
    return allows_part(facts, PART_POWER, shape.power) &&
           (shape.function == PART_POWER ? allows_any_power(facts)
                                         : allows_part(facts, shape.function, 1));
}

void times_profile(evaluator *ev, expression *s, int term, const power_product *m) {
    profile shape;
    do
        shape = draw_profile(ev);
    while (!allows_profile(&ev->data->facts, shape));
    double size = draw_log_uniform(ev, LEAST_SIZE, LARGEST_SIZE),
           power = draw_argument_power(ev, m);
    bool needs_positive = shape.function == PART_LOG || shape.function == PART_POWER;
    if (shape.function == PART_EXP && draw_coin(ev))
        size = -size;
    else if ((shape.function == PART_TERM || (needs_positive && shape.form == SHIFTED)) &&
             draw_coin(ev))
        size *= FALLING_FACTOR;
    else if (shape.function == PART_LOG && shape.power < 0)
        size *= LOG_FACTOR;

    int outer = expression_add(s, term, PART_POWER, shape.power);
    expression_add(s, outer, PART_TERM, shape.offset);
    for (int side = 0; side <= (shape.form == MIRRORED); side++) {
        int sum = outer;
        if (shape.function != PART_TERM)
            sum = expression_add(s, expression_add(s, outer, PART_TERM, 1), shape.function,
                                 shape.function == PART_POWER ? -0.5 : 1);
        s->parts[sum].loose = shape.function == PART_POWER;
        add_power_product(ev, s, sum, side ? -size : size, m, power);
        if (shape.form == SHIFTED)
            expression_add(s, sum, PART_TERM, needs_positive ? 1 : random_normal(&ev->stream));
    }
}

void move_profile(evaluator *ev, const fitness *rule, expression *s, int term,
                  const power_product *m) {
    const table_facts *facts = &ev->data->facts;
    /* The term's own exponents must make up for the trend of the new factor. */
    for (int j = 0; j < facts->count && (allows_any_power(facts) || allows(facts, TREE_SQRT)); j++)
        if (m->exponents[j] != 0 && set_has(facts->positive, j))
            s->parts[expression_add_column(s, term, j, NEARLY_ZERO_EXPONENT)].loose = true;
    times_profile(ev, s, term, m);
    expression_simplify(s, facts->positive);
    fit_coefficients(ev, rule->rows, s);
}
