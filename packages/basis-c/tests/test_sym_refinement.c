/* Constants offered from outside, and the engine's verdict on them. */
#include "sym_support.h"
#include "symbolic/fitting/refinement.h"

#define SPLIT "loss: mse validationFraction: 0.25 seed: 7 "

static basis_status try_open(const basis_sym_model *model, const char *params, size_t index,
                             table rows, basis_sym_refinement **refinement) {
    basis_document *document = parse_document("{%s}", params);
    basis_status status =
        basis_sym_refinement_new(model, document, index, data_of(rows), NULL, refinement);
    basis_document_free(document);
    return status;
}

/* The mean squared error of the model's predictions over some of the refinement's rows. */
static double plain_loss(const basis_sym_model *model, const basis_sym_refinement *refinement,
                         size_t first, size_t end) {
    const double *inputs, *targets;
    size_t rows, cells;
    CHECK_OK(basis_sym_refinement_array(refinement, BASIS_SYM_INPUTS, &inputs, &cells));
    CHECK_OK(basis_sym_refinement_array(refinement, BASIS_SYM_TARGETS, &targets, &rows));
    CHECK(cells == 3 * rows);
    double total = 0;
    for (size_t i = first; i < end; i++) {
        double row[3] = {inputs[i], inputs[rows + i], inputs[2 * rows + i]};
        double value = sym_is_family(model)
                           ? plain_sum(model->heads->formulas, row, 3)
                           : plain_tree(model->trees->nodes, model->trees->count - 1, row);
        total += pow(value - targets[i], 2);
    }
    return total / (double)(end - first);
}

static void test_verdicts(const char *params) {
    table rows = draw_law(80, 0.1);
    basis_sym_model *model = sym_fitted(BASIS_REGRESSOR, params, rows), *worse, *again;
    basis_sym_refinement *refinement, *back;
    CHECK_REFUSED(try_open(model, SPLIT, 1, rows, &refinement), "index");
    CHECK_REFUSED(try_open(model, "seed: -1", 0, rows, &refinement), "seed");
    CHECK_OK(try_open(model, SPLIT "broodSize: 2", 0, rows, &refinement));
    double stored =
        sym_is_family(model) ? model->heads->formulas->objective : model->trees->objective;
    CHECK_BELOW(fabs(refinement->before.objective / stored - 1), 1e-9);

    size_t count = refinement->count, last = count - 1;
    double constants[TREE_MAX_NODES], after[3];
    for (size_t i = 0; i < count; i++)
        constants[i] = refinement->constants[i].value;
    CHECK_OK(basis_sym_refinement_commit(refinement, constants, count, 0, NULL, after, &worse));
    CHECK(!worse && after[2] == refinement->before.objective);
    CHECK_REFUSED(basis_sym_refinement_commit(refinement, constants, last, 0, NULL, after, &worse),
                  "constants");
    CHECK_REFUSED(
        basis_sym_refinement_commit(refinement, constants, count, -1, NULL, after, &worse),
        "tolerance");
    constants[last] = NAN;
    CHECK_REFUSED(basis_sym_refinement_commit(refinement, constants, count, 0, NULL, after, &worse),
                  "must be from");
    constants[last] = refinement->constants[last].value + 1;
    CHECK_OK(basis_sym_refinement_commit(refinement, constants, count, 0, NULL, after, &worse));
    CHECK(!worse && after[2] > refinement->before.objective);

    CHECK_OK(basis_sym_refinement_commit(refinement, constants, count, 1e9, NULL, after, &worse));
    CHECK_BELOW(fabs(after[0] / plain_loss(worse, refinement, 0, 60) - 1), 1e-12);
    CHECK_BELOW(fabs(after[1] / plain_loss(worse, refinement, 60, 80) - 1), 1e-12);
    CHECK_OK(try_open(worse, SPLIT, 0, rows, &back));
    constants[last] = refinement->constants[last].value;
    CHECK_OK(basis_sym_refinement_commit(back, constants, count, 0, NULL, after, &again));
    CHECK_BELOW(largest_difference(sym_outputs(again, BASIS_SCORES, rows.x),
                                   sym_outputs(model, BASIS_SCORES, rows.x)),
                0);
    CHECK(sym_saved(again).size == sym_saved(model).size);
    basis_sym_refinement_free(back);
    basis_sym_refinement_free(refinement);
    basis_sym_model_free(again);
    basis_sym_model_free(worse);
    basis_sym_model_free(model);
}

static void test_a_transformer_is_refused(void) {
    table rows = draw_law(40, 0.1);
    basis_sym_model *model = sym_fitted(BASIS_TRANSFORMER, "population: 8 generations: 2", rows);
    basis_sym_refinement *refinement;
    CHECK_REFUSED(try_open(model, "", 0, rows, &refinement), "transformer");
    basis_sym_model_free(model);
}

void run_tests(void) {
    test_verdicts(SPLIT "population: 16 generations: 3");
    test_verdicts(SPLIT "strategy: family terms: 3 population: 16 generations: 3");
    test_verdicts(SPLIT "strategy: family hierarchical: true frontierSize: 1 generations: 2");
    test_a_transformer_is_refused();
}
