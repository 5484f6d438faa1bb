/* Each family control, by what the search proposes. */
#include "sym_steps.h"
#include "symbolic/family_search/breed.h"

#define FAMILY "strategy: family terms: 3 population: 12 "

/* What a family search proposes before its final refit. */
typedef struct history {
    size_t batches, sizes[64], candidates, structures, own_structures;
    unsigned operators;
} history;

/* Every loss is the same, unless `rigged` makes the first candidate far the best. */
static history watch(const char *params, table rows, bool rigged) {
    basis_sym_search *search = open_search(BASIS_REGRESSOR, params, rows);
    history seen = {0};
    uint64_t hashes[1024];
    for (uint32_t batch; (batch = next_batch(search)) && fact(search, "standardised") != 0;) {
        dense results = zeros((size_t)fact(search, "candidates"), 6);
        for (size_t c = 0; c < results.rows; c++) {
            family_formula formula = candidate_of(search, c);
            size_t match = 0;
            for (hashes[seen.structures] = structure_hash(&formula, 3);
                 hashes[match] != hashes[seen.structures];)
                match++;
            seen.structures += match == seen.structures;
            seen.own_structures += match == 0 && seen.batches > 0;
            for (size_t t = 0; t < 3; t++)
                seen.operators |= 1u << formula.terms[t].op;
            AT(results, c, 4) = AT(results, c, 5) = rigged && seen.candidates + c == 0 ? 0.5 : 1;
        }
        seen.candidates += seen.sizes[seen.batches++ % 64] = results.rows;
        CHECK_OK(accept_all(search, batch, results));
    }
    basis_sym_search_free(search);
    return seen;
}

static void test_controls(table rows) {
    history seen =
        watch(FAMILY "generations: 3 eliteCount: 5 batchSize: 8 operatorSet: smooth", rows, false);
    CHECK(seen.batches == 4 && seen.sizes[0] == 8 && seen.sizes[1] == 4 && seen.sizes[3] == 7);
    CHECK(seen.operators >> FAMILY_SIN && !(seen.operators >> FAMILY_LOGABS));
    CHECK(watch(FAMILY "generations: 2 operatorSet: basic operators: [cos 2]", rows, false)
              .operators == (1u << FAMILY_COS | 1u << FAMILY_MUL));
    CHECK(watch(FAMILY "generations: 2 eliteCount: 1 islands: 4", rows, false).sizes[1] == 8);

    CHECK(watch(FAMILY "generations: 9 complexityPenalty: 0", rows, false).batches == 9);
    CHECK(watch(FAMILY "generations: 9 complexityPenalty: 0 earlyStopRounds: 2", rows, false)
              .batches == 3);

#define STILL FAMILY "generations: 21 mutationRate: 0 crossoverRate: 0 "
    size_t founders = watch(FAMILY "generations: 1", rows, false).structures;
    CHECK(watch(STILL, rows, false).structures == founders);
    CHECK(watch(STILL "immigrantRate: 0.01", rows, false).structures > founders);
    CHECK(watch(FAMILY "generations: 6 mutationRate: 1 crossoverRate: 0", rows, false).structures >
          founders);
    CHECK(watch(FAMILY "generations: 6 mutationRate: 0 crossoverRate: 1", rows, false).structures >
          founders);
    /* The best structure spreads in one population; an island of two breeds one child a time. */
    CHECK(watch(STILL, rows, true).own_structures > 20);
    CHECK(watch(STILL "islands: 6", rows, true).own_structures <= 20);

#define WAVES                                                                                      \
    FAMILY "generations: 2 eliteCount: 2 operators: [sin] complexityPenalty: 0 polishPasses: 2 "
    seen = watch(WAVES, rows, false);
    CHECK(seen.batches == 2 + 2 * 12 && seen.sizes[2] == 1);
    CHECK(watch(WAVES "polishBatchSize: 1", rows, false).candidates == 22 + 2 * 12);
    CHECK(watch(WAVES "polishBatchSize: 30", rows, false).candidates == 22 + 2 * 30);
    CHECK(watch(WAVES "polishBatchSize: 30 localRefineInterval: 2 localRefineCount: 3", rows, false)
              .candidates == 22 + 4 * 2 * 30);
}

static void test_scale_aware(table rows) {
    table far = {zeros(rows.x.rows, 3), rows.y, {0}};
    for (size_t i = 0; i < 3 * rows.x.rows; i++)
        far.x.at[i] = 5000 + 1000 * rows.x.at[i];
    double losses[2];
    for (int aware = 0; aware < 2; aware++) {
        basis_sym_model *model =
            sym_fitted(BASIS_REGRESSOR,
                       aware ? FAMILY "operators: [sin] generations: 5"
                             : FAMILY "operators: [sin] generations: 5 scaleAware: false",
                       far);
        losses[aware] = model->heads->formulas->train_loss;
        basis_sym_model_free(model);
    }
    CHECK_BELOW(losses[1], 0.01 * losses[0]);
}

void run_tests(void) {
    table rows = draw_law(48, 0.2);
    test_controls(rows);
    for (size_t i = 0; i < 48; i++)
        rows.y.at[i] = sin(2 * AT(rows.x, i, 1) + 1);
    test_scale_aware(rows);
}
