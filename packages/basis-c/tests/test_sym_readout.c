/* The numerical parts of the family search, against plain formulas. */
#include "sym_support.h"
#include "symbolic/family_search/newton.h"
#include "symbolic/family_search/scorer.h"

enum { ROWS = 700, TRAIN = 601, INPUTS = 3, TERMS = 4, WIDTH = TERMS + 3, CANDIDATES = 40 };

typedef struct sample {
    table rows;
    dense columns, roots;
} sample;

static sample draw_sample(void) {
    sample drawn = {draw_law(ROWS, 0.3), zeros(INPUTS, ROWS), zeros(ROWS, 1)};
    double totals[2] = {0, 0};
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < INPUTS; j++)
            AT(drawn.columns, j, i) = to_float32(AT(drawn.rows.x, i, j));
        totals[i >= TRAIN] += drawn.roots.at[i] = draw_between(0.1, 3);
    }
    for (size_t i = 0; i < ROWS; i++)
        drawn.roots.at[i] = sqrt(drawn.roots.at[i] / totals[i >= TRAIN]);
    return drawn;
}

static family_rows part_of(sample data, size_t first, size_t end) {
    return (family_rows){data.columns.at + first,
                         data.roots.at + first,
                         data.rows.y.at + first,
                         INPUTS,
                         ROWS,
                         end - first};
}

/* Few distinct constants, so that candidates share terms, and some repeat one. */
static family_formula draw_formula(void) {
    family_formula formula = {.count = TERMS};
    for (size_t t = 0; t < TERMS; t++) {
        family_op op = (family_op)draw_size(0, 9);
        uint32_t a = (uint32_t)draw_size(0, INPUTS - 1 + t), b = (uint32_t)draw_size(0, INPUTS - 1);
        formula.terms[t] = family_is_unary(op)
                               ? (family_term){a, 0, op, 0.5 * (double)draw_size(1, 2), 0.25, 0}
                               : (family_term){a, b, op, 1, 0, 0};
    }
    return formula;
}

static dense scored(sample data, double ridge, size_t cache_columns, const family_formula *formulas,
                    size_t batch) {
    family_scorer scorer = {part_of(data, 0, TRAIN), part_of(data, TRAIN, ROWS), ridge,
                            .cache_bytes = cache_columns * round_up(ROWS, 8) * sizeof(double)};
    dense results = zeros(CANDIDATES, WIDTH);
    for (size_t first = 0; first < CANDIDATES; first += batch)
        scorer_score(test_job, &scorer, formulas + first, batch, dense_row(results, first));
    CHECK(scorer.slot_count == cache_columns);
    scorer_free(&scorer);
    return results;
}

/* At the minimum, Σ w·error·term + ridge·coefficient = 0 for each term, and Σ w·error = 0. */
static void check_result(sample data, double ridge, family_formula formula, const double *result) {
    double losses[2] = {0, 0}, slopes[TERMS] = {0}, squares[TERMS] = {0}, terms[TERMS],
           mean_error = 0, size = 1;
    for (size_t t = 0; t < TERMS; t++)
        formula.terms[t].coefficient = result[t];
    formula.bias = result[TERMS];
    for (size_t i = 0; i < ROWS; i++) {
        const double *row = dense_row(data.rows.x, i), weight = data.roots.at[i] * data.roots.at[i];
        double error = plain_sum(&formula, row, INPUTS) - data.rows.y.at[i];
        losses[i >= TRAIN] += weight * error * error;
        plain_terms(&formula, row, INPUTS, terms);
        mean_error += i < TRAIN ? weight * error : 0;
        for (size_t t = 0; t < TERMS && i < TRAIN; t++) {
            slopes[t] += weight * error * terms[t];
            squares[t] += weight * terms[t] * terms[t];
        }
    }
    for (size_t t = 0; t < TERMS; t++)
        size += fabs(result[t]) * sqrt(squares[t]);
    for (size_t t = 0; t < TERMS; t++)
        CHECK_BELOW(fabs(slopes[t] + ridge * result[t]), 1e-6 * size * (sqrt(squares[t]) + ridge));
    CHECK_BELOW(fabs(mean_error), 1e-12 * size);
    CHECK_BELOW(fabs(result[TERMS + 1] / losses[0] - 1), 1e-9);
    CHECK_BELOW(fabs(result[TERMS + 2] / losses[1] - 1), 1e-9);
}

static void test_scorer(sample data) {
    family_formula formulas[CANDIDATES];
    for (size_t i = 0; i < CANDIDATES; i++)
        formulas[i] = draw_formula();
    formulas[0].terms[1] = formulas[0].terms[0];
    formulas[1].terms[0] = (family_term){1, 1, FAMILY_DIV, 1, 0, 0};
    for (int ridged = 0; ridged < 2; ridged++) {
        double ridge = ridged ? 0.3 : 0;
        dense uncached = scored(data, ridge, 0, formulas, CANDIDATES);
        for (size_t i = 0; i < CANDIDATES; i++)
            check_result(data, ridge, formulas[i], dense_row(uncached, i));
        CHECK(AT(uncached, 1, 0) == 0 && (ridged || AT(uncached, 0, 1) == 0));
        CHECK_BELOW(largest_difference(scored(data, ridge, 1, formulas, 1), uncached), 0);
        CHECK_BELOW(largest_difference(scored(data, ridge, 5, formulas, 8), uncached), 0);
        CHECK_BELOW(largest_difference(scored(data, ridge, 500, formulas, 4), uncached), 0);
    }
}

static void test_overflow_is_unusable(sample data) {
    family_formula powers = {.count = 12};
    for (uint32_t t = 0; t < powers.count; t++)
        powers.terms[t] =
            (family_term){t ? INPUTS + t - 1 : 0, t ? INPUTS + t - 1 : 0, FAMILY_MUL, 1, 0, 0};
    family_rows rows = part_of(data, 0, TRAIN);
    readout_fit(test_job, &rows, NULL, 0, &powers);
    CHECK(powers.train_loss > 1e308 && isfinite(powers.train_loss) && powers.bias == 0);
}

/* Only right derivatives converge quadratically, through every pair of operators. */
static void test_newton(sample data) {
    guide from = {.sample = part_of(data, 0, 200), .terms = 3, .hierarchical = true};
    double roots[200];
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        roots[i] = sqrt(1.0 / 200);
    from.sample.roots = roots;
    for (family_op inner = FAMILY_SIN; inner < FAMILY_OP_COUNT; inner++)
        for (int outer = 0; outer < 2 * FAMILY_OP_COUNT; outer++) {
            family_op op = (family_op)(outer / 2);
            family_formula law = {.count = 3,
                                  .terms = {{0, 0, inner, 0.5, 1.5, 0},
                                            {INPUTS, 1, op, 1, 0, 0},
                                            {INPUTS + 1, 2, FAMILY_MUL, 1, 0, 2}}};
            if (family_is_unary(op))
                law.terms[1] = (family_term){INPUTS, 0, op, 0.125, 0.5, 0};
            else if (outer % 2) /* the second source, kept away from 0 */
                law.terms[0].p0 = 0.25, law.terms[0].p1 = inner == FAMILY_COS ? 0.5 : 2,
                law.terms[1].a = 1, law.terms[1].b = INPUTS;
            for (size_t i = 0; i < from.sample.count; i++)
                data.rows.y.at[i] = plain_sum(&law, dense_row(data.rows.x, i), INPUTS);
            law.terms[0].p0 += 0x1p-9;
            law.terms[0].p1 -= 0x1p-9;
            linearised model;
            CHECK(newton_linearise(test_job, &from, &from.sample, &law, 2, false, &model));
            CHECK(newton_step(test_job, &model, 1e-9, &law));
            readout_fit(test_job, &from.sample, NULL, 0, &law);
            CHECK_BELOW(law.train_loss, 0.02 * model.at.train_loss + 1e-13);
        }
}

void run_tests(void) {
    sample data = draw_sample();
    test_scorer(data);
    test_overflow_is_unusable(data);
    test_newton(data);
}
