/* Whole family fits: what they find, and what they must not depend on. */
#include "sym_support.h"

#define SMALL "strategy: family terms: 3 population: 16 generations: 4 "

static double relative_error(const basis_sym_model *model, table rows) {
    double score;
    CHECK_OK(basis_sym_score(model, data_of(rows), NULL, &score));
    return sqrt(fmax(1 - score, 0));
}

static void test_finds_laws(void) {
    table rows = draw_law(100, 0), fresh = draw_law(100, 0);
    /* Only an early end lets this finish. */
    basis_sym_model *model = sym_fitted(
        BASIS_REGRESSOR, "strategy: family terms: 3 population: 32 generations: 100000", rows);
    CHECK_BELOW(relative_error(model, fresh), 1e-6);
    CHECK(model->heads->formulas->complexity == 1 + 2 + 5 + 2 && !model->hierarchical);
    basis_sym_model_free(model);

    for (size_t i = 0; i < 100; i++) {
        rows.y.at[i] = tanh(0.7 * AT(rows.x, i, 0) * AT(rows.x, i, 2));
        fresh.y.at[i] = tanh(0.7 * AT(fresh.x, i, 0) * AT(fresh.x, i, 2));
    }
    model = sym_fitted(BASIS_REGRESSOR,
                       "strategy: family terms: 2 population: 64 hierarchical: true", rows);
    CHECK_BELOW(relative_error(model, fresh), 1e-6);
    basis_sym_model_free(model);
}

static void test_same_bytes(void) {
    static const char *const CASES[] = {
        "hierarchical: true islands: 3 immigrantRate: 0.2 polishPasses: 2 polishBatchSize: 20",
        "validationFraction: 0.3 polishPasses: 1 polishMethod: lm localRefineInterval: 2 "
        "localRefineCount: 2"};
    table rows = draw_law(600, 0.2);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char params[256];
        snprintf(params, sizeof params, SMALL "%s", CASES[i]);
        payload expected = sym_fitted_bytes(BASIS_REGRESSOR, params, rows, 1);
        CHECK(same_bytes(sym_fitted_bytes(BASIS_REGRESSOR, params, rows, 3), expected));
        CHECK(same_bytes(
            sym_fitted_bytes(BASIS_REGRESSOR, strcat(params, " batchSize: 3"), rows, 1), expected));
    }
}

static void test_target_units(void) {
    static const double UNITS[][2] = {{0.01, 0}, {3e7, 1e8}, {1e-20, 0}};
    const char *params = SMALL "hierarchical: true validationFraction: 0.2 polishPasses: 2";
    table rows = draw_law(120, 0.5), scaled = {.x = rows.x, .y = zeros(120, 1)};
    basis_sym_model *model = sym_fitted(BASIS_REGRESSOR, params, rows);
    for (size_t u = 0; u < COUNT_OF(UNITS); u++) {
        for (size_t i = 0; i < 120; i++)
            scaled.y.at[i] = rows.y.at[i] * UNITS[u][0] + UNITS[u][1];
        basis_sym_model *other = sym_fitted(BASIS_REGRESSOR, params, scaled);
        dense predicted = sym_outputs(other, BASIS_PREDICTIONS, rows.x);
        for (size_t i = 0; i < 120; i++)
            predicted.at[i] = (predicted.at[i] - UNITS[u][1]) / UNITS[u][0];
        CHECK_BELOW(largest_difference(predicted, sym_outputs(model, BASIS_PREDICTIONS, rows.x)),
                    1e-4);
        basis_sym_model_free(other);
    }
    basis_sym_model_free(model);
}

/* Recomputes every stored loss from the published split. */
static void test_holdout_and_archive(void) {
    enum { ROWS = 50, HELD = 12 };
    table rows = draw_law(ROWS, 0.3);
    size_t order[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        order[i] = i;
    uint64_t state = 7 ^ 0x9E3779B9;
    for (size_t i = 0; i < HELD; i++) {
        state = (1664525 * state + 1013904223) % 0x100000000;
        size_t other = i + (size_t)(state * (ROWS - i) >> 32), held = order[other];
        order[other] = order[i];
        order[i] = held;
    }
    basis_sym_model *model = sym_fitted(BASIS_REGRESSOR,
                                        SMALL "seed: 7 validationFraction: 0.25 frontierSize: 5 "
                                              "complexityPenalty: 0.01 lossScale: target-variance",
                                        rows);
    const family_head *head = model->heads;
    CHECK(head->archived == 5 && head->formulas[0].objective == head->formulas[1].objective);
    for (const family_formula *formula = head->formulas + 1; formula <= head->formulas + 5;
         formula++) {
        double losses[2] = {0, 0}, sum = 0, squares = 0;
        for (size_t i = 0; i < ROWS; i++) {
            double y = (float)rows.y.at[order[i]],
                   error = plain_sum(formula, dense_row(rows.x, order[i]), 3) - y;
            losses[i < HELD] += error * error / (i < HELD ? HELD : ROWS - HELD);
            sum += i < HELD ? 0 : y / (ROWS - HELD);
            squares += i < HELD ? 0 : y * y / (ROWS - HELD);
        }
        CHECK_BELOW(fabs(formula->train_loss / losses[0] - 1) +
                        fabs(formula->valid_loss / losses[1] - 1),
                    1e-9);
        CHECK_BELOW(fabs(formula->objective - losses[1] -
                         0.01 * (squares - sum * sum) * formula->complexity),
                    1e-9);
        CHECK(formula->objective >= formula[-1].objective);
    }
    basis_sym_model_free(model);
}

static void test_weights(void) {
    table rows = draw_law(60, 0.3), repeated = {zeros(60, 3), zeros(60, 1), {0}};
    rows.weights = zeros(60, 1);
    for (size_t i = 0, next = 0; i < 60; i++) {
        rows.weights.at[i] = (double)(i % 3);
        for (size_t copy = 0; copy < i % 3; copy++, next++) {
            memcpy(dense_row(repeated.x, next), dense_row(rows.x, i), 3 * sizeof(double));
            repeated.y.at[next] = rows.y.at[i];
        }
        if (i % 3 == 0)
            rows.y.at[i] = 1e300;
    }
    basis_sym_model *weighted = sym_fitted(BASIS_REGRESSOR, SMALL, rows),
                    *plain = sym_fitted(BASIS_REGRESSOR, SMALL, repeated);
    CHECK_BELOW(largest_difference(sym_outputs(weighted, BASIS_SCORES, repeated.x),
                                   sym_outputs(plain, BASIS_SCORES, repeated.x)),
                1e-4);
    basis_sym_model_free(weighted);
    basis_sym_model_free(plain);
}

static void test_classes(void) {
    table rows = draw_law(90, 0);
    for (size_t i = 0; i < 90; i++)
        rows.y.at[i] = AT(rows.x, i, 0) > 0.7 ? 30 : AT(rows.x, i, 1) > 0 ? 10 : -20;
    basis_sym_model *model = sym_fitted(BASIS_CLASSIFIER, SMALL "classes: [30 -20 10]", rows);
    CHECK(model->outputs == 3 && model->classes[0] == 30 && model->classes[1] == -20);
    double accuracy;
    CHECK_OK(basis_sym_score(model, data_of(rows), NULL, &accuracy));
    CHECK_BELOW(0.9, accuracy);
    dense margins = sym_outputs(model, BASIS_SCORES, rows.x),
          shares = sym_outputs(model, BASIS_PROBABILITIES, rows.x);
    CHECK_BELOW(
        fabs(AT(shares, 0, 1) -
             exp(margins.at[1]) / (exp(margins.at[0]) + exp(margins.at[1]) + exp(margins.at[2]))),
        1e-15);
    basis_sym_model_free(model);

    payload by_class =
        sym_fitted_bytes(BASIS_CLASSIFIER, SMALL "classWeight: [[10 0] [30 4]]", rows, 1);
    payload balanced = sym_fitted_bytes(BASIS_CLASSIFIER, SMALL "classWeight: balanced", rows, 1);
    table weighted = {rows.x, rows.y, zeros(90, 1)};
    for (size_t i = 0; i < 90; i++)
        weighted.weights.at[i] = rows.y.at[i] == 10 ? 0 : rows.y.at[i] == 30 ? 4 : 1;
    CHECK(same_bytes(sym_fitted_bytes(BASIS_CLASSIFIER, SMALL, weighted, 1), by_class));
    for (size_t i = 0; i < 90; i++) {
        double alike = 0;
        for (size_t k = 0; k < 90; k++)
            alike += rows.y.at[k] == rows.y.at[i];
        weighted.weights.at[i] = 30 / alike;
    }
    CHECK(same_bytes(sym_fitted_bytes(BASIS_CLASSIFIER, SMALL, weighted, 1), balanced));
}

static family_formula winner(const char *params, table rows) {
    char all[256];
    snprintf(all, sizeof all,
             "strategy: family terms: 2 population: 4 generations: 1 operators: [tanh sqrtabs] %s",
             params);
    basis_sym_model *model = sym_fitted(BASIS_REGRESSOR, all, rows);
    family_formula best = model->heads->formulas[0];
    basis_sym_model_free(model);
    return best;
}

static void test_polish(void) {
    static const char *const METHODS[] = {"polishPasses: 12",
                                          "polishPasses: 12 polishBatchSize: 16",
                                          "polishPasses: 12 polishMethod: lm"};
    table rows = draw_law(100, 0);
    for (size_t i = 0; i < 100; i++)
        rows.y.at[i] = tanh(4 * AT(rows.x, i, 0) - 3) + tanh(5 * AT(rows.x, i, 1) + 2);
    family_formula rough = winner("", rows);
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        family_formula polished = winner(METHODS[i], rows);
        CHECK_BELOW(polished.objective, 0.95 * rough.objective);
        for (size_t t = 0; t < 2; t++)
            CHECK(polished.terms[t].op == rough.terms[t].op &&
                  polished.terms[t].a == rough.terms[t].a);
    }
}

static void test_degenerate_data(void) {
    for (size_t count = 1; count <= 3; count++) {
        table rows = draw_law(count, 0), flat = {zeros(5, 1), zeros(5, 1), {0}};
        basis_sym_model *model = sym_fitted(BASIS_REGRESSOR, SMALL "hierarchical: true", rows);
        CHECK_BELOW(largest_difference(sym_outputs(model, BASIS_SCORES, rows.x), rows.y), 1e-4);
        basis_sym_model_free(model);
        flat.y.at[0] = (double)(count - 1) * 5;
        model = sym_fitted(BASIS_REGRESSOR, SMALL "polishPasses: 1 polishMethod: lm", flat);
        CHECK_BELOW(fabs(sym_outputs(model, BASIS_SCORES, flat.x).at[0] - (double)(count - 1)),
                    1e-6);
        basis_sym_model_free(model);
    }
    basis_sym_model *widest = sym_fitted(BASIS_REGRESSOR,
                                         "strategy: family terms: 32 hierarchical: true "
                                         "population: 4 generations: 3 islands: 2 eliteCount: 3",
                                         draw_law(40, 0.1));
    CHECK(widest->heads->formulas->count == 32);
    basis_sym_model_free(widest);
}

/* The checks of small columns, in both searches, must let a sound fit through. */
static void test_small_columns_and_an_outlier(void) {
    table rows = draw_law(120, 0.1);
    for (size_t i = 0; i < 120; i++) {
        rows.y.at[i] = 3 * AT(rows.x, i, 0) + 0.1 * sin(1e3 * AT(rows.x, i, 2));
        AT(rows.x, i, 0) *= 1e-25;
        AT(rows.x, i, 1) *= 1e-200;
    }
    basis_sym_model *model = sym_fitted(
        BASIS_REGRESSOR, "strategy: family terms: 32 population: 4 generations: 1", rows);
    CHECK_BELOW(relative_error(model, rows), 0.1);
    basis_sym_model_free(model);
    double first = rows.y.at[0];
    rows.y.at[0] = 1e9;
    model = sym_fitted(BASIS_REGRESSOR, "loss: mae population: 16 generations: 2", rows);
    rows.y.at[0] = first;
    CHECK_BELOW(relative_error(model, rows), 0.1);
    basis_sym_model_free(model);
}

void run_tests(void) {
    test_finds_laws();
    test_same_bytes();
    test_target_units();
    test_holdout_and_archive();
    test_weights();
    test_classes();
    test_polish();
    test_degenerate_data();
    test_small_columns_and_an_outlier();
}
