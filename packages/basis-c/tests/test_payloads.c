/* Saving, loading, and refusing damage. */
#include "model/model.h"
#include "support.h"

static void check_damage_is_handled(payload saved, dense x) {
    basis_model *loaded;
    size_t refused = 0, tried = 0;
    for (size_t size = 0; size < saved.size; size += size < 200 ? 1 : 13, tried++)
        refused += basis_load(NULL, saved.bytes, size, &loaded) == BASIS_INVALID && !loaded;
    CHECK(refused == tried);
    CHECK_REFUSED(basis_load(NULL, saved.bytes, saved.size + 1, &loaded), "at its end");

    /* Whatever still loads must save as it came, and evaluate to finite values or an error. */
    for (size_t at = 0; at < saved.size; at += at < 200 ? 1 : 7) {
        uint8_t flip = (uint8_t)(1 << draw_size(0, 7));
        saved.bytes[at] ^= flip;
        if (basis_load(NULL, saved.bytes, saved.size, &loaded) == BASIS_OK) {
            CHECK(same_bytes(save(loaded, true), saved));
            dense out =
                zeros(x.rows, loaded->outputs ? loaded->outputs : sole_member(loaded)->map->width);
            CHECK(basis_evaluate(loaded, loaded->outputs ? BASIS_SCORES : BASIS_FEATURES,
                                 view_of(x), NULL, out.at) == BASIS_INVALID ||
                  dense_is_finite(out));
            basis_model_free(loaded);
        }
        saved.bytes[at] ^= flip;
    }
}

static void test_round_trip(basis_kind kind, size_t outputs, const char *params,
                            const char *magic) {
    table rows = draw_table(40, 2, outputs, kind == BASIS_CLASSIFIER);
    basis_model *model = fit(kind, params, rows, 0), *loaded;
    payload saved = save(model, true);
    CHECK(memcmp(saved.bytes, magic, 4) == 0);
    CHECK_OK(basis_load(NULL, saved.bytes, saved.size, &loaded));
    CHECK(same_bytes(save(loaded, true), saved));
    basis_output output = kind == BASIS_TRANSFORMER ? BASIS_FEATURES : BASIS_SCORES;
    CHECK_BELOW(
        largest_difference(evaluate(model, output, rows.x), evaluate(loaded, output, rows.x)), 0);
    check_damage_is_handled(saved, table_rows(rows, 0, 2).x);
    basis_model_free(loaded);
    basis_model_free(model);
}

void run_tests(void) {
    const basis_kind REGRESSOR = BASIS_REGRESSOR, TRANSFORMER = BASIS_TRANSFORMER;
    test_round_trip(REGRESSOR, 1, "method=rff n_components=5 gamma=0.1 alpha=1.0", "BAS1");
    test_round_trip(REGRESSOR, 1, "method=nystrom n_components=5 gamma=0.1 alpha=1.0", "BAS1");
    test_round_trip(REGRESSOR, 1, "method=elm n_components=5", "BAS1");
    test_round_trip(BASIS_CLASSIFIER, 3, "method=rvfl n_components=5 sampling=swim", "BAS2");
    test_round_trip(TRANSFORMER, 1, "method=nystrom n_components=5 gamma=0.1", "BAM1");
    test_round_trip(REGRESSOR, 2, "method=nystrom n_components=5 gamma=0.1 alpha=1.0", "BAS4");
    test_round_trip(REGRESSOR, 1, "method=elm n_components=5 scale=1.0 alpha=0", "BAS4");
    test_round_trip(BASIS_CLASSIFIER, 3, "n_components=5 kernel=matern32", "BAS4");
    test_round_trip(TRANSFORMER, 1, "n_components=5 kernel=laplace", "BAS4");
    test_round_trip(TRANSFORMER, 1, "method=elm n_components=5 activation=sigmoid", "BAS4");
    test_round_trip(REGRESSOR, 1, "method=nystrom n_components=5000 gamma=0.1 alpha=1.0", "BAS4");
}
