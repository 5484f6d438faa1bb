/* Equivalent forms of an expression. Each rewrite starts at one part, and returns false, having
 * changed nothing, if it does not apply there. */
#include "symbolic/tree_search/lower.h"

/* e to this power leaves a coefficient, and its square, well within float64. */
static const double LARGEST_FOLDED = 100;
/* Logarithms are merged while the constant inside, or the power, stays readable. */
static const double LARGEST_LOG_OFFSET = 8, LARGEST_LOG_POWER = 4;

typedef bool (*rewrite)(expression *s, int index, column_set positive);

static int matching_child(const expression *s, int term, int model) {
    const part *wanted = &s->parts[model];
    EACH_CHILD(child, s, term) {
        const part *p = &s->parts[child];
        if (p->kind == wanted->kind && p->column == wanted->column &&
            p->value * wanted->value > 0 &&
            (p->kind == PART_COLUMN ||
             expression_signature(s, child) == expression_signature(s, model)))
            return child;
    }
    return -1;
}

/* a·u + a·v = a·(u + v) */
static bool take_out_factor(expression *s, int index, column_set positive) {
    (void)positive;
    if (s->parts[index].kind == PART_TERM)
        return false;
    int sum = s->parts[s->parts[index].parent].parent, matches[MAX_PARTS], count = 0;
    double exponent = s->parts[index].value;
    EACH_CHILD(term, s, sum) {
        int match = matching_child(s, term, index);
        if (match >= 0 && fabs(s->parts[match].value) >= fabs(exponent))
            matches[count++] = match;
    }
    if (count < 2)
        return false;
    int outer = expression_add(s, sum, PART_TERM, 1);
    expression_graft(s, outer, s, index);
    int inner = expression_add(s, outer, PART_POWER, 1);
    for (int i = 0; i < count; i++) {
        s->parts[matches[i]].value -= exponent;
        s->parts[s->parts[matches[i]].parent].parent = inner;
    }
    return true;
}

/* (x·u + v)^p = x^p·(u + v/x)^p */
static bool divide_through(expression *s, int index, column_set positive) {
    part column = s->parts[index];
    if (column.kind != PART_COLUMN || column.loose || !set_has(positive, column.column))
        return false;
    int sum = s->parts[column.parent].parent;
    const part *power = &s->parts[sum];
    if (sum == 0 || power->kind != PART_POWER || power->loose)
        return false;
    EACH_CHILD(term, s, sum)
        expression_add_column(s, term, column.column, -column.value);
    expression_add_column(s, power->parent, column.column, column.value * power->value);
    return true;
}

static bool change_pivot(expression *s, int index, column_set positive) {
    (void)positive;
    const part *term = &s->parts[index];
    if (term->kind != PART_TERM || term->value == 1 || expression_pivot(s, term->parent) < 0)
        return false;
    expression_set_pivot(s, index);
    return true;
}

/* a·(u + v) = a·u + a·v */
static bool multiply_out(expression *s, int index, column_set positive) {
    (void)positive;
    const part *sum = &s->parts[index];
    if (sum->kind != PART_POWER || sum->value != 1 || sum->loose)
        return false;
    int outer = sum->parent;
    EACH_CHILD(term, s, index) {
        EACH_CHILD(child, s, outer)
            if (child != index)
                expression_graft(s, term, s, child);
        s->parts[term].value *= s->parts[outer].value;
        s->parts[term].parent = s->parts[outer].parent;
    }
    s->parts[outer].kind = PART_GONE;
    return true;
}

/* exp(c + u) = e^c·exp(u), for a constant that the normal form leaves inside. */
static bool fold_exponent(expression *s, int index, column_set positive) {
    (void)positive;
    part *term = &s->parts[index];
    if (term->kind != PART_TERM || !is_leaf(s, index) || s->parts[term->parent].kind != PART_EXP ||
        fabs(term->value) > LARGEST_FOLDED)
        return false;
    s->parts[s->parts[term->parent].parent].value *= exp(term->value);
    term->kind = PART_GONE;
    return true;
}

/* Whether a term is c·log(k·m), with k > 0 and m a monomial. */
static bool is_plain_log(const expression *s, int term) {
    const part *p = &s->parts[term];
    if (p->kind != PART_TERM || !has_one_child(s, term) || p[1].kind != PART_LOG ||
        !has_one_child(s, term + 1))
        return false;
    EACH_CHILD(child, s, term + 2)
        if (s->parts[child].kind != PART_COLUMN)
            return false;
    return p[2].value > 0;
}

/* c·log u + d = c·log(e^(d/c)·u), and c·log u + n·c·log v = c·log(u·v^n) for a small whole n. */
static bool merge_logs(expression *s, int index, column_set positive) {
    (void)positive;
    if (!is_plain_log(s, index))
        return false;
    int argument = index + 2;
    EACH_CHILD(other, s, s->parts[index].parent) {
        double ratio = s->parts[other].value / s->parts[index].value, n = round(ratio);
        if (is_leaf(s, other) && fabs(ratio) < LARGEST_LOG_OFFSET) {
            s->parts[argument].value *= exp(ratio);
        } else if (other != index && is_plain_log(s, other) && fabs(n) <= LARGEST_LOG_POWER &&
                   fabs(ratio - n) < 1e-10) {
            s->parts[argument].value *= pow(s->parts[other + 2].value, n);
            EACH_CHILD(column, s, other + 2) {
                s->parts[column].value *= n;
                s->parts[column].parent = argument;
            }
        } else {
            continue;
        }
        s->parts[other].kind = PART_GONE;
        return true;
    }
    return false;
}

/* The whole exponents of a plain monomial. */
static bool read_exponents(const expression *s, int term, double *exponents) {
    for (int j = 0; j < MAX_COLUMNS; j++)
        exponents[j] = 0;
    EACH_CHILD(child, s, term) {
        if (s->parts[child].kind != PART_COLUMN || !is_whole(&s->parts[child]))
            return false;
        exponents[s->parts[child].column] = s->parts[child].value;
    }
    return true;
}

/* a·u² + b·u·v + c·v² = a·(u + b/2a·v)² + (c − b²/4a)·v², times their common monomial. */
static bool complete_square_with(expression *s, int square, int cross) {
    double first[MAX_COLUMNS], second[MAX_COLUMNS];
    if (!read_exponents(s, square, first) || !read_exponents(s, cross, second))
        return false;
    int sum = s->parts[square].parent;
    EACH_CHILD(last, s, sum) {
        double third[MAX_COLUMNS];
        bool fits = read_exponents(s, last, third);
        for (int j = 0; j < MAX_COLUMNS; j++)
            fits &= first[j] + third[j] == 2 * second[j];
        if (!fits)
            continue;
        double a = s->parts[square].value, ratio = s->parts[cross].value / (2 * a);
        double rest = s->parts[last].value - a * ratio * ratio;
        s->parts[last].value = fabs(rest) < 1e-10 * fabs(s->parts[last].value) ? 0 : rest;
        int outer = expression_add(s, sum, PART_TERM, a),
            inner = expression_add(s, outer, PART_POWER, 2);
        int u = expression_add(s, inner, PART_TERM, 1),
            v = expression_add(s, inner, PART_TERM, ratio);
        for (int j = 0; j < MAX_COLUMNS; j++) {
            double gap = first[j] - second[j];
            if (gap != 0)
                expression_add_column(s, gap > 0 ? u : v, j, fabs(gap));
            if (first[j] != 0 || third[j] != 0)
                expression_add_column(s, outer, j, fmin(first[j], third[j]));
        }
        s->parts[square].kind = s->parts[cross].kind = PART_GONE;
        return true;
    }
    return false;
}

static bool complete_square(expression *s, int index, column_set positive) {
    (void)positive;
    if (s->parts[index].kind == PART_TERM)
        EACH_CHILD(cross, s, s->parts[index].parent)
            if (cross != index && complete_square_with(s, index, cross))
                return true;
    return false;
}

/* The length; long constants break ties. */
static double cost_of(expression *s, const table_facts *facts, double tolerance) {
    int untidy = tolerance > 0 ? clean_constants(s, tolerance) : 0;
    expression_measure(s, facts);
    return s->length + 0.01 * untidy + (s->barred ? (double)TREE_MAX_NODES : 0);
}

int expression_shorten(expression *s, const table_facts *facts, double tolerance) {
    static const rewrite REWRITES[] = {take_out_factor, divide_through,  change_pivot, multiply_out,
                                       merge_logs,      complete_square, fold_exponent};
    double least = cost_of(s, facts, tolerance);
    expression best = *s, form = *s;
    for (int tried = 1;; form = *s = best) {
        double before = least;
        for (int index = 1; index < s->count; index++)
            for (size_t r = 0; r < sizeof REWRITES / sizeof *REWRITES; r++) {
                if (!REWRITES[r](&form, index, facts->positive))
                    continue;
                expression_simplify(&form, facts->positive);
                double cost = cost_of(&form, facts, tolerance);
                if (cost < least)
                    least = cost, best = form;
                form = *s;
                tried++;
            }
        if (!(least < before))
            return tried;
    }
}
