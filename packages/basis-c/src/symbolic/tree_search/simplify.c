/* Identities that bring an expression to its normal form. A rule returns true if it changed the
 * structure, which must then be packed again. */
#include "base/random.h"
#include "symbolic/tree_search/expression.h"

/* A larger constant stays inside exp, where it keeps the factor near 1. */
static const double LARGEST_FOLDED_EXPONENT = 8;

static bool discard(expression *s, int index) {
    s->parts[index].kind = PART_GONE;
    return true;
}

static part *owner_of(expression *s, int index) {
    return &s->parts[s->parts[index].parent];
}

static int constant_term(const expression *s, int factor) {
    EACH_CHILD(term, s, factor)
        if (is_leaf(s, term))
            return term;
    return -1;
}

static double factor_value(const part *factor, double sum) {
    switch (factor->kind) {
    case PART_POWER:
        return pow(sum, factor->value);
    case PART_EXP:
        return exp(sum);
    case PART_LOG:
        return log(sum);
    case PART_SIN:
        return sin(sum);
    case PART_COS:
        return cos(sum);
    case PART_TANH:
        return tanh(sum);
    default:
        return fabs(sum);
    }
}

/* Like terms, and powers of one base, add their values; exp(a)·exp(b) = exp(a + b). */
static bool merge_children(expression *s, int index) {
    if (is_leaf(s, index) || has_one_child(s, index))
        return false;
    uint64_t signatures[MAX_PARTS];
    bool merged = false;
    EACH_CHILD(child, s, index) {
        part *later = &s->parts[child];
        if (later->kind > PART_EXP)
            continue;
        signatures[child] = later->kind == PART_EXP ? 0 : expression_signature(s, child);
        for (int i = index + 1; i < child; i = s->parts[i].end) {
            part *earlier = &s->parts[i];
            if (earlier->kind != later->kind || signatures[i] != signatures[child])
                continue;
            if (later->kind == PART_EXP)
                EACH_CHILD(term, s, child)
                    s->parts[term].parent = i;
            else
                earlier->value += later->value;
            earlier->loose |= later->loose;
            merged = discard(s, child);
            break;
        }
    }
    return merged;
}

/* (a·b)^p = a^p·b^p, for each a that allows it. */
static bool distribute_power(expression *s, int index, column_set positive) {
    const part *power = &s->parts[index];
    bool whole = is_whole(power), moved = false;
    EACH_CHILD(child, s, index + 1) {
        part *p = &s->parts[child];
        if (p->kind == PART_EXP) {
            expression_scale_sum(s, child, power->value);
        } else if (p->kind == PART_COLUMN ? whole || set_has(positive, p->column)
                                          : p->kind == PART_POWER && (whole || !is_whole(p))) {
            p->value *= power->value;
            p->loose |= power->loose;
        } else if (!whole || power->value != 1) {
            continue;
        }
        p->parent = power->parent;
        moved = true;
    }
    return moved;
}

static void ensure_pivot(expression *s, int index) {
    if (expression_pivot(s, index) >= 0)
        return;
    int largest = index + 1;
    EACH_CHILD(term, s, index)
        if (fabs(s->parts[term].value) > fabs(s->parts[largest].value))
            largest = term;
    expression_set_pivot(s, largest);
}

static bool simplify_power(expression *s, int index, column_set positive) {
    const part *power = &s->parts[index];
    if (has_one_child(s, index) && distribute_power(s, index, positive))
        return true;
    if (is_whole(power) && power->value == 1 && has_one_child(s, power->parent)) {
        expression_scale_sum(s, index, owner_of(s, index)->value);
        EACH_CHILD(term, s, index)
            s->parts[term].parent = owner_of(s, index)->parent;
        return discard(s, power->parent);
    }
    ensure_pivot(s, index);
    return false;
}

static bool simplify_exp(expression *s, int index) {
    EACH_CHILD(term, s, index) {
        double value = s->parts[term].value;
        if (is_leaf(s, term) && fabs(value) < LARGEST_FOLDED_EXPONENT) {
            owner_of(s, index)->value *= exp(value);
            return discard(s, term);
        }
        if (has_one_child(s, term) && s->parts[term + 1].kind == PART_LOG) {
            s->parts[term + 1] = (part){.value = value,
                                        .kind = PART_POWER,
                                        .parent = s->parts[index].parent,
                                        .loose = true};
            return discard(s, term);
        }
    }
    return false;
}

/* log(c·m) = p·log((c·m)^(1/p)): of a monomial's loose exponents, the largest becomes 1. */
static void normalise_log(expression *s, int index) {
    int term = index + 1, largest = term + 1;
    if (!has_one_child(s, index) || s->parts[term].value < 0)
        return;
    EACH_CHILD(child, s, term) {
        if (s->parts[child].kind != PART_COLUMN || !s->parts[child].loose)
            return;
        if (fabs(s->parts[child].value) > fabs(s->parts[largest].value))
            largest = child;
    }
    double exponent = s->parts[largest].value;
    EACH_CHILD(child, s, term)
        s->parts[child].value /= exponent;
    s->parts[largest].loose = false;
    s->parts[term].value = pow(s->parts[term].value, 1 / exponent);
    owner_of(s, index)->value *= exponent;
}

/* Brings the phase within ±π/4, where it can be tested against 0. */
static bool reduce_phase(expression *s, int index) {
    int phase = constant_term(s, index);
    if (phase < 0 || !(fabs(s->parts[phase].value) < 1e9))
        return false;
    double turns = round(s->parts[phase].value / (PI / 2));
    s->parts[phase].value -= turns * (PI / 2);
    int quarter = ((int)turns + (s->parts[index].kind == PART_COS)) & 3;
    s->parts[index].kind = quarter & 1 ? PART_COS : PART_SIN;
    if (quarter & 2)
        owner_of(s, index)->value *= -1;
    return s->parts[phase].value == 0;
}

/* Odd and even functions start their argument with a plus. */
static void normalise_sign(expression *s, int index) {
    if (s->parts[index + 1].value > 0)
        return;
    expression_scale_sum(s, index, -1);
    if (s->parts[index].kind != PART_COS)
        owner_of(s, index)->value *= -1;
}

static bool simplify_part(expression *s, int index, column_set positive) {
    const part *p = &s->parts[index];
    if (merge_children(s, index))
        return true;
    if (index == 0 || !is_factor(p))
        return false;
    if (p->end <= index + 2) {
        owner_of(s, index)->value *= factor_value(p, is_leaf(s, index) ? 0 : p[1].value);
        return discard(s, index);
    }
    switch (p->kind) {
    case PART_POWER:
        return simplify_power(s, index, positive);
    case PART_EXP:
        return simplify_exp(s, index);
    case PART_LOG:
        normalise_log(s, index);
        return false;
    case PART_ABS:
        ensure_pivot(s, index);
        return false;
    default:
        normalise_sign(s, index);
        return p->kind != PART_TANH && reduce_phase(s, index);
    }
}

void expression_simplify(expression *s, column_set positive) {
    bool changed = true;
    for (int pass = 0; changed; pass++) {
        s->broken |= pass > 4 * MAX_PARTS;
        expression_pack(s);
        changed = false;
        for (int i = s->count - 1; i >= 0 && !changed; i--)
            changed = simplify_part(s, i, positive);
    }
}
