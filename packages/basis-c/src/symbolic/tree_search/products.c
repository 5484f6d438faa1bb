/* Separability. If y is a product, its logarithm is a sum:
 *
 *     log|y| = c + Σ p·log|x| + Σ q·log|t|.
 *
 * The factors t are taken greedily from what the caller's units make natural: sums and differences
 * of columns and of their squares, a column beside 1, and functions of columns and of their
 * differences, ratios or products. None has a constant to fit, so one regression on logarithms
 * finds them and their powers.
 */
#include "base/memory.h"
#include "symbolic/tree_search/moves.h"

enum { LEADING_COLUMNS = 8, MOST_TAKEN = 4, MOST_FACTORS = 384 };

/* Columns whose sizes differ by more than this factor are taken to have different units. */
static const double LIKE_SIZES = 1e3;
/* A product of two columns, such as ω·t, may be a phase up to this size. */
static const double LARGEST_PHASE = 1e5;
/* The share of the remaining squares that a factor must remove. Among a few hundred, chance gives a
 * tenth on a tile of rows. */
static const double LEAST_SHARE = 0.15;
/* Each factor's gain counts for a random share from this to 1, so that repeated starts differ. */
static const double LEAST_LUCK = 0.7;

/* function(a·first^power + b·second^power), where a column of −1 stands for 1. A logarithm is that
 * of a·first / second, and so is a wave with a b of 0 that of a·first·second. */
typedef struct natural_factor {
    part_kind function;
    int first, second;
    double a, b, power;
} natural_factor;

typedef struct regression {
    evaluator *evaluator;
    const sample *rows;
    int count, rank;
    natural_factor factors[MOST_FACTORS];
    double logs[MOST_FACTORS][SAMPLE_TILE], rest[MOST_FACTORS][SAMPLE_TILE], residual[SAMPLE_TILE];
} regression;

static void add_factor(expression *s, int term, natural_factor t, double exponent) {
    int outer = expression_add(s, term, PART_POWER, exponent), sum = outer;
    if (t.function != PART_POWER)
        sum = expression_add(s, expression_add(s, outer, PART_TERM, 1), t.function, 1);
    int first = expression_add(s, sum, PART_TERM, t.a);
    int second = t.b == 0 ? first : expression_add(s, sum, PART_TERM, t.b);
    expression_add_column(s, first, t.first, t.power);
    if (t.second >= 0)
        expression_add_column(s, second, t.second, t.function == PART_LOG ? -1 : t.power);
}

static void consider(regression *r, natural_factor t) {
    if (r->count == MOST_FACTORS || !allows_part(&r->evaluator->data->facts, t.function, 1))
        return;
    expression s;
    expression_clear(&s);
    add_factor(&s, expression_add(&s, 0, PART_TERM, 1), t, 1);
    expression_pack(&s);
    const double *values = evaluate_tile(r->evaluator, r->rows, &s, 0);
    for (int i = 0; values && i < r->rows->rows; i++)
        if (!isfinite(r->rest[r->count][i] = r->logs[r->count][i] = log(fabs(values[i]))))
            return;
    r->evaluator->spent += 8 * r->rows->rows;
    if (values)
        r->factors[r->count++] = t;
}

static void list_factors(regression *r) {
    const table_facts *facts = &r->evaluator->data->facts;
    for (int j = 0; j < facts->count && j < LEADING_COLUMNS; j++) {
        double a = facts->columns[j].scale;
        bool pure = a < LIKE_SIZES && a > 1 / LIKE_SIZES,
             angle = pure && a * facts->columns[j].spread < 2 * PI;
        for (int k = -1; k < j; k++) {
            double b = k < 0 ? 1 : facts->columns[k].scale;
            bool phase = k >= 0 && a * b < LARGEST_PHASE && a * b > 1 / LIKE_SIZES;
            for (part_kind wave = PART_SIN; phase && wave <= PART_COS; wave++)
                for (int parts = 1; parts <= 2; parts++)
                    consider(r, (natural_factor){wave, j, k, a * b / parts, 0, 1});
            if (a > LIKE_SIZES * b || b > LIKE_SIZES * a)
                continue;
            for (int power = 1; power <= 2; power++)
                for (int sign = -1; sign <= 1; sign += 2)
                    consider(
                        r, (natural_factor){PART_POWER, j, k, 1, sign * pow(b / a, power), power});
            consider(r, (natural_factor){PART_LOG, j, k, a / b, 0, 1});
            for (part_kind wave = PART_SIN; angle && wave <= PART_COS; wave++) {
                consider(r, (natural_factor){wave, j, k, a, k < 0 ? 0 : -b, 1});
                if (k < 0)
                    consider(r, (natural_factor){wave, j, k, a / 2, 0, 1});
            }
        }
    }
}

/* Takes a direction out of the residual and out of every factor. */
static void project_out(regression *r, const double *direction) {
    const kernels *math = r->evaluator->math;
    size_t n = (size_t)r->rows->rows;
    double square = math->dot(direction, direction, n), own[SAMPLE_TILE];
    if (!(square > 1e-12))
        return;
    for (size_t i = 0; i < n; i++)
        own[i] = direction[i];
    math->add_scaled(r->residual, -math->dot(own, r->residual, n) / square, own, n);
    for (int k = 0; k < r->count; k++)
        math->add_scaled(r->rest[k], -math->dot(own, r->rest[k], n) / square, own, n);
    r->evaluator->spent += r->count * (20 + 0.5 * (double)n);
}

static int best_factor(regression *r) {
    const kernels *math = r->evaluator->math;
    size_t n = (size_t)r->rows->rows;
    double most = LEAST_SHARE * math->dot(r->residual, r->residual, n) + 1e-12;
    int best = -1;
    for (int k = r->rank; k < r->count; k++) {
        double overlap = math->dot(r->rest[k], r->residual, n);
        double gain = overlap * overlap / (math->dot(r->rest[k], r->rest[k], n) + 1e-9);
        gain *= draw_log_uniform(r->evaluator, LEAST_LUCK, 1);
        if (gain > most)
            best = k, most = gain;
    }
    return best;
}

/* The constant and the columns stand first among the factors, and are always taken. */
static void list_columns(regression *r, const expression *power_law) {
    for (int k = 1; k < power_law->count; k++, r->count++)
        for (int i = 0; i < r->rows->rows; i++)
            r->rest[r->count][i] = r->logs[r->count][i] =
                k == 1 ? 1 : r->rows->logs[power_law->parts[k].column * r->rows->stride + i];
    r->rank = r->count;
}

static bool regress(regression *r, expression *s) {
    const double *taken[MAX_CONSTANTS];
    double sizes[SAMPLE_TILE], exponents[MAX_CONSTANTS];
    int chosen[MOST_TAKEN], count = 0;
    target_logs(r->rows, sizes);
    target_logs(r->rows, r->residual);
    list_columns(r, s);
    list_factors(r);
    for (int k = 0; k < r->rank; k++) {
        taken[k] = r->logs[k];
        project_out(r, r->rest[k]);
    }
    for (int limit = 1 + draw_below(r->evaluator, MOST_TAKEN);
         count < limit && (chosen[count] = best_factor(r)) >= 0; count++) {
        taken[r->rank + count] = r->logs[chosen[count]];
        project_out(r, r->rest[chosen[count]]);
    }
    least_squares(r->evaluator, taken, r->rank + count, sizes, r->rows->rows, exponents);
    const table_facts *facts = &r->evaluator->data->facts;
    for (int k = 1; k < r->rank; k++) {
        part *column = &s->parts[k + 1];
        column->value = set_has(facts->positive, column->column) ? round(2 * exponents[k]) / 2
                                                                 : round(exponents[k]);
    }
    for (int k = 0; k < count; k++) {
        natural_factor t = r->factors[chosen[k]];
        double exponent = exponents[r->rank + k];
        /* The sign of a difference is not known, and a root of the wrong one fails its first fit.
         */
        double sign = t.function == PART_POWER && t.b < 0 && draw_coin(r->evaluator) ? -1 : 1;
        t.a *= sign, t.b *= sign;
        add_factor(s, 1, t, t.power == 2 ? round(2 * exponent) / 2 : round(exponent));
    }
    expression_simplify(s, facts->positive);
    return count > 0;
}

bool start_product(evaluator *ev, const sample *rows, expression *s) {
    const table_facts *facts = &ev->data->facts;
    expression_clear(s);
    int term = expression_add(s, 0, PART_TERM, rows->small);
    for (int j = 0; j < facts->count && j < LEADING_COLUMNS && s->count < rows->rows / 2; j++)
        if (set_has(facts->nonzero, j))
            expression_add_column(s, term, j, 1);
    scratch_mark mark = scratch_top(ev->work);
    regression *r = scratch_uninitialised(ev->work, 1, 1, sizeof *r);
    if (r)
        r->evaluator = ev, r->rows = rows, r->count = 0;
    bool found = r && regress(r, s);
    scratch_release(ev->work, mark);
    return found;
}
