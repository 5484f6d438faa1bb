/* Starting points from linear fits to a transform z of the target:
 *
 *     z = Σ c·t                 or, for a rational form,     z = Σ c·t − z·Σ d·(t − t̄),
 *
 * where t are atoms, z is (y/m)^k or log(y/m), and m is a monomial. Rows are weighted by |dy/dz|,
 * so that residuals stay comparable with those of y. A denominator's atoms are centred, which gives
 * it a mean of 1: otherwise it could vanish, and with an empty numerator fit any z. Atoms are
 * chosen by orthogonal least squares, forwards well past the size wanted and then backwards, which
 * undoes early wrong choices. */
#include <string.h>

#include "base/memory.h"
#include "symbolic/tree_search/moves.h"

/* Atoms taken forwards, and those that an inexact fit may keep. */
enum { MOST_TERMS = 22, MOST_KEPT = 8, MOST_RANGES = 4 * MAX_DEGREE + 5 };
/* Each later round starts from a few of the atoms before, and takes fewer forwards. */
enum { ROUNDS = 3, MOST_CARRIED = 5, LATER_TERMS = 12 };
/* A rational form, or one with functions, has too many candidates beyond this. */
enum { MODEST_DEGREE = 3 };

/* Far enough below EXACT_LOSS that no further atom could matter. */
static const double SOLVED_LOSS = 1e-3 * EXACT_LOSS;
/* A candidate with less of its square outside the chosen ones' span is rounding error. */
static const double LEAST_NEW_SHARE = 1e-11;
/* Gains within this share are equal, and the simpler atom, which is listed first, wins. */
static const double TIE = 1e-9;
/* Each start draws the fall in misfit that an atom must bring, so that starts differ. */
static const double LEAST_PRICE = 0.4, MOST_PRICE = 2.5;
/* Leaves room for products with the atoms. */
static const double LARGEST_SQUARE = 1e250;

typedef struct sparse_plan {
    double power; /* k, or 0 for the logarithm */
    int degree;
    bool ratios, rational, products;
    double divisor_share; /* the chance that a column of the power law goes into m */
    bool common_factor;   /* m is that and any borrowed factors, whatever the share */
} sparse_plan;

typedef struct stepwise {
    evaluator *evaluator;
    const library *atoms;
    int n;
    /* The first weighs the atoms of the numerator; the second, times −z, the denominator's. */
    double weights[2][SAMPLE_TILE], target[SAMPLE_TILE];
    atom_range ranges[MOST_RANGES];
    int range_count, numerator_ranges, numerator_total, total;
    double *lengths, *rest, *along, *products, *means; /* per candidate */

    int count, chosen[MOST_TERMS];
    double basis[MOST_TERMS][SAMPLE_TILE], residual[SAMPLE_TILE];
    double triangle[MOST_TERMS][MOST_TERMS + 1], loss; /* its last column is Qᵀz */
} stepwise;

/* The atom behind a candidate, and whether it belongs to the denominator. */
static int atom_of(const stepwise *c, int candidate, bool *below) {
    int k = 0;
    for (; candidate >= c->ranges[k].count; k++)
        candidate -= c->ranges[k].count;
    *below = k >= c->numerator_ranges;
    return c->ranges[k].first + candidate;
}

/* Each candidate's product with a vector, or without one its squared length. */
static void multiply_uncentred(stepwise *c, const double *vector, double *products) {
    for (int k = 0; k < c->range_count; products += c->ranges[k++].count) {
        const double *weights = c->weights[k >= c->numerator_ranges];
        const double *table = vector ? c->atoms->values : c->atoms->squares;
        double row[SAMPLE_TILE];
        for (int i = 0; i < c->n; i++)
            row[i] = weights[i] * (vector ? vector[i] : weights[i]);
        c->evaluator->math->dot_rows(row, 1, table + c->ranges[k].first * c->n,
                                     (size_t)c->ranges[k].count, (size_t)c->n, products);
    }
    c->evaluator->spent += c->total * (6 + 0.3 * c->n);
}

/* The same, with the denominator's atoms centred. */
static void multiply_all(stepwise *c, const double *vector, double *products) {
    multiply_uncentred(c, vector, products);
    const double *below = c->weights[1];
    double overlap = c->evaluator->math->dot(below, vector ? vector : below, (size_t)c->n);
    for (int j = c->numerator_total; j < c->total; j++)
        products[j] -= c->means[j] * overlap * (vector ? 1 : c->means[j]);
}

/* Under the weights of the denominator. The numerator's atoms get 0. */
static void find_means(stepwise *c) {
    double square = c->evaluator->math->dot(c->weights[1], c->weights[1], (size_t)c->n);
    if (c->total > c->numerator_total)
        multiply_uncentred(c, c->weights[1], c->means);
    for (int j = 0; j < c->total; j++)
        c->means[j] = j < c->numerator_total ? 0 : c->means[j] / square;
}

/* Gram-Schmidt, twice over. */
static void append(stepwise *c, int candidate) {
    const kernels *math = c->evaluator->math;
    bool below;
    const double *values = c->atoms->values + atom_of(c, candidate, &below) * c->n;
    int k = c->count++;
    size_t n = (size_t)c->n;
    double *q = c->basis[k];
    for (size_t i = 0; i < n; i++)
        q[i] = (values[i] - c->means[candidate]) * c->weights[below][i];
    for (int pass = 0; pass < 2; pass++)
        for (int j = 0; j < k; j++) {
            double overlap = math->dot(q, c->basis[j], n);
            math->add_scaled(q, -overlap, c->basis[j], n);
            c->triangle[j][k] = pass ? c->triangle[j][k] + overlap : overlap;
        }
    double length = c->triangle[k][k] = sqrt(math->dot(q, q, n)) + 1e-150;
    for (size_t i = 0; i < n; i++)
        q[i] /= length;
    c->triangle[k][MOST_TERMS] = math->dot(q, c->residual, n);
    math->add_scaled(c->residual, -c->triangle[k][MOST_TERMS], q, n);
    c->loss = math->dot(c->residual, c->residual, n);
    c->chosen[k] = candidate;
    c->evaluator->spent += (k + 3) * (30 + 0.5 * c->n);
}

static void rebuild(stepwise *c, const int *chosen, int count) {
    c->count = 0;
    memcpy(c->residual, c->target, sizeof c->target);
    c->loss = c->evaluator->math->dot(c->residual, c->residual, (size_t)c->n);
    for (int k = 0; k < count; k++)
        append(c, chosen[k]);
}

static void select_forwards(stepwise *c, int limit) {
    memcpy(c->rest, c->lengths, (size_t)c->total * sizeof(double));
    multiply_all(c, c->residual, c->along);
    for (int known = 0, before = c->count; c->count < limit && c->loss > SOLVED_LOSS;) {
        for (; known < c->count; known++) {
            multiply_all(c, c->basis[known], c->products);
            double taken = known < before ? 0 : c->triangle[known][MOST_TERMS];
            for (int j = 0; j < c->total; j++) {
                c->rest[j] -= c->products[j] * c->products[j];
                c->along[j] -= c->products[j] * taken;
            }
        }
        int best = -1;
        double most = 0;
        for (int j = 0; j < c->total; j++)
            if (c->along[j] * c->along[j] > most * c->rest[j] &&
                c->rest[j] > LEAST_NEW_SHARE * c->lengths[j])
                best = j, most = (1 + TIE) * c->along[j] * c->along[j] / c->rest[j];
        if (best < 0)
            return;
        append(c, best);
    }
}

/* Coefficient k, and the loss that dropping it would add, from row k of the triangle's inverse. */
static double coefficient_of(const stepwise *c, int k, double *rise) {
    double row[MOST_TERMS], coefficient = 0, length = 0;
    for (int j = k; j < c->count; j++) {
        row[j] = j == k;
        for (int i = k; i < j; i++)
            row[j] -= row[i] * c->triangle[i][j];
        row[j] /= c->triangle[j][j];
        coefficient += row[j] * c->triangle[j][MOST_TERMS];
        length += row[j] * row[j];
    }
    *rise = coefficient * coefficient / length;
    return coefficient;
}

static void drop_weakest(stepwise *c) {
    int weakest = 0, kept[MOST_TERMS];
    double least = INFINITY, rise;
    for (int k = 0; k < c->count; k++) {
        coefficient_of(c, k, &rise);
        if (rise < least)
            weakest = k, least = rise;
    }
    for (int k = 0; k < c->count - 1; k++)
        kept[k] = c->chosen[k + (k >= weakest)];
    rebuild(c, kept, c->count - 1);
}

static void select_atoms(stepwise *c, int rows) {
    evaluator *ev = c->evaluator;
    int best[MOST_TERMS], best_count = 0, limit = rows / 2 < MOST_TERMS ? rows / 2 : MOST_TERMS;
    double least = INFINITY, price = draw_log_uniform(ev, LEAST_PRICE, MOST_PRICE);
    multiply_all(c, NULL, c->lengths);
    rebuild(c, best, 0);
    for (int round = 0; round < ROUNDS && least > log(EXACT_LOSS) + price * best_count; round++) {
        select_forwards(c, round == 0 || limit < LATER_TERMS ? limit : LATER_TERMS);
        for (int fewest = round + 1 < ROUNDS ? 2 + draw_below(ev, MOST_CARRIED - 1) : 1;;
             drop_weakest(c)) {
            double score = misfit(SYM_LOSS_MSE, c->loss) + price * c->count;
            if (score < least && (c->count <= MOST_KEPT || c->loss < SOLVED_LOSS)) {
                least = score, best_count = c->count;
                memcpy(best, c->chosen, sizeof best);
            }
            if (c->count == 0 || (c->count <= fewest && c->loss > EXACT_LOSS))
                break;
        }
    }
    rebuild(c, best, best_count);
}

static void add_range(stepwise *c, atom_range atoms) {
    c->ranges[c->range_count++] = atoms;
    c->total += atoms.count;
}

static void list_ranges(stepwise *c, sparse_plan plan) {
    for (int side = 0; side <= plan.rational; side++) {
        for (int d = side; d <= plan.degree; d++) {
            add_range(c, c->atoms->polynomials[d]);
            if (plan.ratios)
                add_range(c, c->atoms->ratios[d]);
        }
        /* Among many atoms, a plain exponential is lost in closer fits. */
        if (side == 0 && plan.power == 0 && plan.degree > 1)
            add_range(c, c->atoms->functions);
        if (plan.products)
            add_range(c, c->atoms->products);
        if (side == 0)
            c->numerator_ranges = c->range_count, c->numerator_total = c->total;
    }
}

/* z = (y/m)^power, with 0 for the logarithm. False if that needs a sign that y/m lacks. */
static bool transform(stepwise *c, const sample *rows, const double *divisor, double power) {
    double total = 0;
    for (int i = 0; i < rows->rows; i++) {
        double ratio = rows->y[i] / divisor[i], z = power == 0 ? log(ratio) : pow(ratio, power);
        if (fabs(power) != 1 && !(ratio > 0))
            return false;
        double slope = power == 0 ? rows->y[i] : power == 1 ? divisor[i] : rows->y[i] / (power * z);
        c->weights[0][i] = rows->roots[i] * fabs(slope);
        c->target[i] = c->weights[0][i] * z;
        c->weights[1][i] = -c->target[i];
        total += c->target[i] * c->target[i] + c->weights[0][i] * c->weights[0][i];
    }
    return total < LARGEST_SQUARE;
}

/* A good formula often has a true factor beside one that only approximates, and without the first y
 * is simpler. */
static void borrow_factors(evaluator *ev, const expression *earlier, expression *s) {
    if (earlier && has_one_child(earlier, 0))
        EACH_CHILD(child, earlier, 1)
            if (is_factor(&earlier->parts[child]) && draw_coin(ev))
                expression_graft(s, 1, earlier, child);
}

/* m as the only term; its sign is that of the first row. */
static const double *draw_divisor(evaluator *ev, const sample *rows, sparse_plan plan,
                                  const expression *earlier, expression *s) {
    start_power_law(ev, rows, s, true);
    for (int i = 2; i < s->count; i++)
        if (plan.common_factor || !draw_chance(ev, plan.divisor_share))
            s->parts[i].value = 0;
    if (plan.common_factor)
        borrow_factors(ev, earlier, s);
    expression_pack(s);
    if (plan.common_factor)
        times_common_factor(ev, rows, s);
    const double *values = evaluate_tile(ev, rows, s, 0);
    s->parts[1].value = values && values[0] * rows->y[0] < 0 ? -1 : 1;
    return evaluate_tile(ev, rows, s, 0);
}

static void write_chosen(const stepwise *c, expression *s, double power) {
    int outer =
        expression_add(s, 1, power == 0 ? PART_EXP : PART_POWER, power == 0 ? 1 : 1 / power);
    int term = expression_add(s, outer, PART_TERM, 1);
    int sums[] = {expression_add(s, term, PART_POWER, 1), expression_add(s, term, PART_POWER, -1)};
    int constant = expression_add(s, sums[1], PART_TERM, 1);
    for (int k = 0; k < c->count; k++) {
        bool below;
        double rise;
        const atom *chosen = &c->atoms->atoms[atom_of(c, c->chosen[k], &below)];
        double coefficient = coefficient_of(c, k, &rise);
        s->parts[constant].value -= coefficient * c->means[c->chosen[k]];
        expression_times_atom(s, expression_add(s, sums[below], PART_TERM, coefficient), chosen);
    }
}

static bool allows_transform(const table_facts *facts, double power) {
    return power == 0 ? allows(facts, TREE_EXP) : allows_part(facts, PART_POWER, 1 / power);
}

static sparse_plan choose_plan(evaluator *ev, size_t number) {
    static const sparse_plan COMMON[COMMON_PLANS] = {{1, .degree = 4},
                                                     {1, 4, .ratios = true},
                                                     {0, 3, .ratios = true},
                                                     {2, .degree = 4},
                                                     {-1, 3, .ratios = true},
                                                     {1, 2, .rational = true},
                                                     {1, 3, .products = true},
                                                     {-2, 4, .ratios = true},
                                                     {2, 4, .ratios = true},
                                                     {1, 2, true, .rational = true},
                                                     {0, 5, .ratios = true},
                                                     {1, 6, .ratios = true},
                                                     {2, 2, .products = true},
                                                     {-1, 2, true, .products = true},
                                                     {2, 2, true, .rational = true},
                                                     {1, 3, .rational = true, .products = true},
                                                     {0, 2, true, .products = true},
                                                     {0, 2, .rational = true},
                                                     {-2, 2, .products = true}};
    static const double POWERS[STRAIGHT_PLANS] = {1, -1, 0.5, 2, -2, 0};
    sparse_plan plan = {0};
    if (number < STRAIGHT_PLANS) {
        /* The plots by which laws are found by hand, such as Arrhenius's or Lineweaver and Burk's.
         */
        plan = (sparse_plan){POWERS[number], 1, .ratios = true};
    } else if (number < OPENING_PLANS) {
        plan = COMMON[(number - STRAIGHT_PLANS) % COMMON_PLANS];
        plan.common_factor = number >= STRAIGHT_PLANS + COMMON_PLANS;
    }
    if (number < OPENING_PLANS && allows_transform(&ev->data->facts, plan.power))
        return plan;
    do
        plan.power = DRAW_FROM(ev, POWERS);
    while (!allows_transform(&ev->data->facts, plan.power));
    plan.ratios = draw_coin(ev);
    plan.rational = draw_coin(ev);
    /* Without ratios there are few monomials, so a rational form can afford one more degree. */
    plan.degree = plan.rational ? 1 + draw_below(ev, MODEST_DEGREE) + !plan.ratios
                                : 2 + draw_below(ev, MODEST_DEGREE) + 2 * draw_coin(ev);
    plan.products = plan.degree <= MODEST_DEGREE && draw_coin(ev);
    plan.divisor_share = draw_coin(ev) ? 0 : draw_coin(ev) ? 1 : 0.5;
    plan.common_factor = draw_coin(ev);
    return plan;
}

bool start_sparse(evaluator *ev, const fitness *rule, expression *s, size_t number,
                  const expression *earlier) {
    sparse_plan plan = choose_plan(ev, number);
    scratch_mark mark = scratch_top(ev->work);
    stepwise *c = scratch_new(ev->work, 1, 1, sizeof *c);
    const double *divisor =
        draw_divisor(ev, rule->rows, plan, number < OPENING_PLANS ? NULL : earlier, s);
    /* Without a common factor, an opening plan would only repeat itself. */
    bool repeats = number < OPENING_PLANS && plan.common_factor && is_leaf(s, 1);
    if (c && divisor && !repeats) {
        c->evaluator = ev, c->atoms = rule->atoms, c->n = rule->rows->tile;
        list_ranges(c, plan);
        c->lengths = scratch_uninitialised(ev->work, 5, (size_t)c->total, sizeof(double));
    }
    bool found = c && c->lengths && transform(c, rule->rows, divisor, plan.power);
    if (found) {
        c->rest = c->lengths + c->total;
        c->along = c->rest + c->total;
        c->products = c->along + c->total;
        c->means = c->products + c->total;
        find_means(c);
        select_atoms(c, rule->rows->rows);
        write_chosen(c, s, plan.power);
    }
    scratch_release(ev->work, mark);
    return found;
}
